# Points this terminal at one stack, for every command in the docs. Run it in bash or zsh, from the project's root:
#
#   source scripts/use-stack.sh test
#
# The argument is an environment of samconfig.toml. The script only reads from AWS. It sets:
#
#   STACK_ENV, STACK                the environment and its stack's name, for sam and aws
#   AWS_REGION, AWS_DEFAULT_REGION  the stack's Region
#   HANBEON_URL, HANBEON_API_KEY    for the hanbeon command, once the stack exists
#   output NAME                     a function that prints one of the stack's outputs

# Forget the previous stack first, so that a failure below cannot leave some commands pointing at it.
# TABLE and STREAM are set by the steps of a restore.
unset STACK_ENV STACK HANBEON_URL HANBEON_API_KEY TABLE STREAM

output() {
  aws cloudformation describe-stacks --stack-name "${STACK:?}" --query "Stacks[0].Outputs[?OutputKey=='$1'].OutputValue" --output text
}

# Prints one setting of an environment. As in SAM, the deploy section wins over the global section.
samconfig_setting() {
  awk -v environment="$1" -v key="$2" -F ' *= *' '
    { sub(/[ \t\r]*(#.*)?$/, "") }
    /^\[/ { section = $0 }
    $1 == key { gsub(/["\047]/, "", $2); found[section] = $2 }
    END {
      deploy = found["[" environment ".deploy.parameters]"]
      print (deploy != "" ? deploy : found["[" environment ".global.parameters]"])
    }' samconfig.toml
}

use_stack() {
  local name region url secret key
  name=$(samconfig_setting "$1" stack_name)
  region=$(samconfig_setting "$1" region)
  if [ -z "$name" ] || [ -z "$region" ]; then
    echo "No stack is chosen. From the project's root, name an environment of samconfig.toml that has a stack_name and a region: test, live or default." >&2
    return 1
  fi
  STACK_ENV=$1 STACK=$name
  export AWS_REGION="$region" AWS_DEFAULT_REGION="$region" # version 1 of the AWS CLI reads only the second

  if url=$(output ApiUrl) && secret=$(output ApiKeySecretArn) && [ "${url#https://}" != "$url" ] &&
    key=$(aws secretsmanager get-secret-value --secret-id "$secret" --query SecretString --output text); then
    # During a rotation the secret holds the old key and then the new key.
    export HANBEON_URL="$url" HANBEON_API_KEY="${key##* }"
    echo "This terminal now works on $STACK in $AWS_REGION, at $HANBEON_URL."
  else
    echo "sam and aws now work on $STACK in $AWS_REGION, but hanbeon does not: the stack's address or API key could not be read."
    echo "That is expected before the first deployment. Run this again after it."
  fi
}

use_stack "${1-}"

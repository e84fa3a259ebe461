package tests

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"hanbeon/tests/testkit"
	"hanbeon/tests/testkit/short"
)

// samEnvironments reads samconfig.toml, as each environment's settings by "command.name".
func samEnvironments(t *testing.T) map[string]map[string]string {
	t.Helper()
	environments := map[string]map[string]string{}
	for _, section := range regexp.MustCompile(`(?m)^\[(\w+)\.(\w+)\.parameters\]\n((?:\w.*\n)*)`).FindAllStringSubmatch(readFile(t, "../samconfig.toml"), -1) {
		if environments[section[1]] == nil {
			environments[section[1]] = map[string]string{}
		}
		for line := range strings.Lines(section[3]) {
			name, value, _ := strings.Cut(strings.TrimSpace(line), " = ")
			environments[section[1]][section[2]+"."+name] = strings.Trim(value, `"`)
		}
	}
	return environments
}

func TestStacks_EachEnvironmentRepeatsTheDefaultUnderItsOwnName(t *testing.T) {
	t.Parallel()
	environments := samEnvironments(t)
	require.Equal(t, "hanbeon", environments["default"]["global.stack_name"], "shops have deployed a stack of this name")
	require.NotContains(t, environments["default"], "deploy.parameter_overrides")
	for _, name := range []string{"test", "live"} {
		want := maps.Clone(environments["default"])
		want["global.stack_name"], want["deploy.s3_prefix"] = "hanbeon-"+name, "hanbeon-"+name
		require.Equal(t, want, environments[name], "SAM gives an environment none of the default's settings")
	}
}

var (
	// toolCommand matches a command up to the end of its line, or up to a separator.
	toolCommand = regexp.MustCompile(`\b(sam|aws) [a-z](?:\\\n|[^\n;&|])*`)
	// stackOption matches an option that says which stack or resource a command acts on.
	stackOption = regexp.MustCompile(`--(config-env|stack-name|(?:source-|target-)?table-name|secret-id|topic-arn|function-name|log-group-name|bucket)[ =]+(\S+)`)
	// fromChosenStack matches a value that scripts/use-stack.sh has set, and that stops the command if it has not.
	fromChosenStack = regexp.MustCompile(`^"(\$\{(STACK_ENV|STACK|TABLE):\?\}"|\$\(output$)`)
	// changesNoStack matches the commands that need no stack, or that read the secrets of a deleted stack.
	changesNoStack = regexp.MustCompile(`^(sam (local|validate|build --build-dir)|aws (lambda get-account-settings|secretsmanager (list-secrets|get-secret-value)|sts get-caller-identity))`)
	// mention matches a command's bare name, with which a sentence refers to the command.
	mention = regexp.MustCompile(`^(sam|aws [\w-]+) [\w-]+$`)
	// setsStack matches an assignment that could point one tool at another stack than the rest.
	setsStack = regexp.MustCompile(`\b(STACK_ENV|STACK|TABLE)=("\$\{STACK:\?\}|\$\(output )?|(--url[ =]|HANBEON_URL=)(https|["$])`)
)

// commandsForAnyStack returns the commands on a page that do not act on the chosen stack alone.
func commandsForAnyStack(page string) (bad []string) {
	for _, match := range regexp.MustCompile("(?s)```\\w*\n(.*?)```|`([^`]+)`").FindAllStringSubmatch(page, -1) {
		block, inline := match[1], match[2]
		if mention.MatchString(inline) {
			continue
		}
		code := regexp.MustCompile(`(?m)(^| )# .*`).ReplaceAllString(block+inline, "")
		for _, command := range toolCommand.FindAllString(code, -1) {
			options := stackOption.FindAllStringSubmatch(command, -1)
			names := slices.ContainsFunc(options, func(option []string) bool { return option[1] == "config-env" || strings.HasPrefix(command, "aws") })
			namesAnother := slices.ContainsFunc(options, func(option []string) bool { return !fromChosenStack.MatchString(option[2]) })
			if (!names || namesAnother) && !changesNoStack.MatchString(command) {
				bad = append(bad, command)
			}
		}
		for _, assignment := range setsStack.FindAllStringSubmatch(code, -1) {
			if assignment[2] == "" {
				bad = append(bad, assignment[0])
			}
		}
	}
	return bad
}

func TestDocs_EveryCommandActsOnTheChosenStack(t *testing.T) {
	t.Parallel()
	for command, safe := range map[string]bool{
		`sam deploy --config-env "${STACK_ENV:?}" --no-confirm-changeset`:             true,
		`aws secretsmanager put-secret-value --secret-id "$(output ApiKeySecretArn)"`: true,
		`TABLE="${STACK:?}-restored"`:                                                 true,
		`sam deploy`:                                                                  false,
		`sam deploy --config-env live`:                                                false,
		`sam deploy --config-env "$STACK_ENV"`:                                        false, // SAM takes an empty name for the default environment
		`sam delete --config-env "${STACK_ENV:?}" --stack-name hanbeon`:               false,
		`aws cloudformation rollback-stack --stack-name hanbeon`:                      false,
		`aws dynamodb update-table --table-name TABLE`:                                false,
		`aws s3 rm s3://bucket/file`:                                                  false,
		`TABLE=hanbeon-restored`:                                                      false,
		`export HANBEON_URL=https://pay.shop.example`:                                 false,
	} {
		require.Equal(t, safe, len(commandsForAnyStack("```sh\n"+command+"\n```")) == 0, command)
	}
	require.NotEmpty(t, commandsForAnyStack("Then run `sam delete --no-prompts`."))

	var pages []string
	require.NoError(t, filepath.WalkDir("..", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && path != ".." && (entry.Name() == "node_modules" || strings.HasPrefix(entry.Name(), ".")) {
			return filepath.SkipDir
		}
		if strings.HasSuffix(path, ".md") {
			pages = append(pages, path)
		}
		return err
	}))
	require.Contains(t, pages, filepath.Join("..", "CHANGELOG.md"))
	for _, page := range pages {
		require.Empty(t, commandsForAnyStack(readFile(t, page)), "%s: take the stack from scripts/use-stack.sh, as docs/deployment.md does", page)
	}
}

// fakeAWS stands for the AWS CLI in an account where hanbeon-test has not been deployed.
const fakeAWS = `aws() {
  case "$*" in
    *"--stack-name hanbeon-test "*) echo "Stack with id hanbeon-test does not exist" >&2; return 254 ;;
    *ApiUrl*) echo "https://$4.$AWS_REGION.example"; [ "$AWS_DEFAULT_REGION" = "$AWS_REGION" ] ;;
    *ApiKeySecretArn*) echo "$4-secret" ;;
    *get-secret-value*) echo "old-key key-in-$4" ;;
  esac
}`

func TestStacks_ChoosingAStackLeavesNothingOfThePreviousOne(t *testing.T) {
	short.Skip(t, "runs bash")
	t.Parallel()
	_, err := exec.LookPath("bash")
	testkit.Need(t, "bash", err == nil)
	script, err := filepath.Abs("../scripts/use-stack.sh")
	require.NoError(t, err)
	dir := t.TempDir()
	// sam deploy --guided writes the answers to the deploy section, and they win over the global section.
	guided := "[mall.global.parameters]\r\nstack_name = \"unused\"\r\nregion = \"us-west-2\" # a comment\r\n[mall.deploy.parameters]\r\nstack_name='mall-live'\r\n"
	require.NoError(t, os.WriteFile(filepath.Join(dir, "samconfig.toml"), []byte(readFile(t, "../samconfig.toml")+guided), 0o600))

	for environment, want := range map[string]string{
		"default": "0|default|hanbeon|https://hanbeon.ap-northeast-2.example|key-in-hanbeon-secret|",
		"mall":    "0|mall|mall-live|https://mall-live.us-west-2.example|key-in-mall-live-secret|",
		"test":    "0|test|hanbeon-test|||",
		"lvie":    "1|||||",
		"":        "1|||||",
	} {
		command := exec.CommandContext(t.Context(), "bash", "-c", fakeAWS+`
			source "$0" live >&2; [ "$HANBEON_URL" = https://hanbeon-live.ap-northeast-2.example ] || exit 1
			TABLE=hanbeon-live-restored
			source "$0" "$1" >&2
			printf %s "$?|$STACK_ENV|$STACK|$(printenv HANBEON_URL)|$(printenv HANBEON_API_KEY)|$TABLE"`, script, environment)
		var messages strings.Builder
		command.Dir, command.Stderr = dir, &messages
		out, err := command.Output()
		require.NoError(t, err, messages.String())
		require.Equal(t, want, string(out), environment)
		require.NotContains(t, messages.String(), "key-in-")
	}
}

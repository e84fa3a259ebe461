# The whole hanbeon stack. docs/deployment.md says how to deploy it.
#
#   1. Parameters             what a shop chooses
#   2. Function defaults      the runtime, timeout and environment of every function
#   3. Storage                tables, the bucket, secrets and logs
#   4. Shared permissions     the policies that roles are made of
#   5. The API                each function behind it, with its routes and its role
#   6. Background functions   reconcile, dispatch and audit, each with its triggers and its role
#   7. Alarms and dashboard
#   8. Outputs
#
# A repeated value is written once, as a YAML anchor: `&name` names the value where it is first used,
# `*name` repeats it, and `<<: *name` copies its keys into a mapping, whose own keys win.
#
# Never rename a resource, or an entry under a function's Events. An upgrade would delete the
# resource and create a new one.

AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: hanbeon, a payment backend that moves money exactly once

Metadata:
  cfn-lint:
    config:
      ignore_checks:
        - W1030 # The empty default of ExistingTableStreamArn is not an ARN, but the parameter is used only when it is set.
        - W1100 # CloudFormation cannot read `<<`, but the SAM CLI expands every anchor before it uploads the template.

# ======== 1. Parameters ========

Parameters:
  # The shop
  AllowedOrigins:
    Type: String
    Description: The origins of your shop's pages, separated by commas, such as https://shop.example
    AllowedPattern: ^https?://[^/,\s]+(,https?://[^/,\s]+)*$
    ConstraintDescription: must be origins with no path or space, such as https://shop.example,http://localhost:3000
  ShopName:
    Type: String
    Default: ""
    Description: Your shop's name, as buyers see it on the hosted pages
    MaxLength: 60
  PaymentMethods:
    Type: String
    Default: ""
    Description: The ways to pay that you have contracts for, such as card,naverpay@nicepay,transfer,escrow. If empty, those that need no further contract
    MaxLength: 500
  OrderPrefix:
    Type: String
    Default: SHOP
    Description: Starts each order number. Stacks that share a merchant account need different ones
    AllowedPattern: ^[A-Za-z0-9]{1,16}$
  RecoveryPolicy:
    Type: String
    Default: cancel
    AllowedValues: [cancel, complete]
    Description: What becomes of an approved payment whose buyer never heard the outcome
  EventsUrl:
    Type: String
    Default: ""
    Description: Where events are posted. If empty, they are stored and can be pulled
    AllowedPattern: ^(https?://\S+)?$
  PublicUrl:
    Type: String
    Default: ""
    Description: The address that buyers and staff are sent to. The console needs it. Set it to a new domain only after that domain's DNS record works
    AllowedPattern: ^(https://[^\s?#]+)?$
    ConstraintDescription: must start with https:// and have no query, such as https://pay.shop.example

  # A custom domain
  DomainName:
    Type: String
    Default: ""
    Description: A domain of your own for the stack, such as pay.shop.example. No link uses it until you set PublicUrl
    AllowedPattern: ^(([a-z0-9]([a-z0-9-]*[a-z0-9])?\.)+[a-z][a-z0-9-]*[a-z0-9])?$
    ConstraintDescription: must be a host name in lower case, with no https:// and no path, such as pay.shop.example. Write a Korean name in Punycode
  CertificateArn:
    Type: String
    Default: ""
    Description: An issued certificate for DomainName, in AWS Certificate Manager in the stack's own Region. Required with DomainName
    AllowedPattern: ^(arn:[\w-]+:acm:[\w-]+:\d{12}:certificate/[\w-]+)?$
    ConstraintDescription: must be the ARN of a certificate in AWS Certificate Manager

  # Staff
  ConsoleOidcIssuer:
    Type: String
    Default: ""
    Description: The OpenID Connect provider that staff sign in with, such as https://accounts.google.com
    AllowedPattern: ^(https://\S+)?$
  ConsoleOidcClientId:
    Type: String
    Default: ""
    Description: The console's client at that provider. Its secret goes in the ConsoleSecretArn output
  AlarmEmail:
    Type: String
    Default: ""
    Description: Who is told of every alarm. If empty, set both of the next two, or subscribe to the topics yourself
  UrgentAlarmEmail:
    Type: String
    Default: ""
    Description: Who is told when money may be wrong now, or buyers cannot pay
  MorningAlarmEmail:
    Type: String
    Default: ""
    Description: Who is told of the alarms that can wait until morning

  # Capacity and cost
  RequestsPerSecond:
    Type: Number
    Default: 200
    MinValue: 1
    Description: Each route answers 429 above this rate
  BillingRate:
    Type: Number
    Default: 80
    MinValue: 0
    MaxValue: 150 # what billing's one core can send: see docs/performance.md
    Description: How many charges of saved cards are sent in a second, at most. 0 sends none
  ReconcileRuns:
    Type: Number
    Default: 4
    MinValue: 2
    MaxValue: 128
    Description: How many runs of reconcile may share a backlog of over 2,000 orders
  IndexShards:
    Type: Number
    Default: 8
    MinValue: 8
    MaxValue: 64
    Description: Each shard carries 250 payments a second, and adds a query to every list
  ReserveConcurrency:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Keeps runs free for reconcile and caps dispatch. The account must allow 110 concurrent runs more than ReconcileRuns
  LogRetentionDays:
    Type: Number
    Default: 90
    AllowedValues: [7, 14, 30, 60, 90, 180, 365, 731, 1827]
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: The functions' processor. Give sam build the same value

  # A fixed outbound address
  SubnetIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Private subnets behind a NAT gateway, if a gateway must see a fixed address
  SecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Security groups that allow outbound HTTPS. Required with SubnetIds

  # Adopting the table of an earlier stack (docs/restore.md)
  ExistingTableName:
    Type: String
    Default: ""
    Description: A retained or restored attempts table to use in place of a new one
    AllowedPattern: ^([\w.-]{3,255})?$
  ExistingTableStreamArn:
    Type: String
    Default: ""
    Description: The latest stream of that table. Required with ExistingTableName
    AllowedPattern: ^(arn:[\w-]+:dynamodb:[\w-]+:\d{12}:table/[\w.-]+/stream/\S+)?$

Rules:
  SubnetsGoWithSecurityGroups:
    Assertions:
      - AssertDescription: SubnetIds and SecurityGroupIds must be given together
        Assert: !Or
          - !And [{"Fn::Contains": [!Ref SubnetIds, ""]}, {"Fn::Contains": [!Ref SecurityGroupIds, ""]}]
          - !And [!Not [{"Fn::Contains": [!Ref SubnetIds, ""]}], !Not [{"Fn::Contains": [!Ref SecurityGroupIds, ""]}]]
  ATableGoesWithItsStream:
    Assertions:
      - AssertDescription: ExistingTableName and ExistingTableStreamArn must be given together
        Assert: !Or
          - !And [!Equals [!Ref ExistingTableName, ""], !Equals [!Ref ExistingTableStreamArn, ""]]
          - !And [!Not [!Equals [!Ref ExistingTableName, ""]], !Not [!Equals [!Ref ExistingTableStreamArn, ""]]]
  ADomainGoesWithItsCertificate:
    Assertions:
      - AssertDescription: DomainName and CertificateArn must be given together
        Assert: !Or
          - !And [!Equals [!Ref DomainName, ""], !Equals [!Ref CertificateArn, ""]]
          - !And [!Not [!Equals [!Ref DomainName, ""]], !Not [!Equals [!Ref CertificateArn, ""]]]
  TheConsoleHasAClientAndAnAddress:
    Assertions:
      - AssertDescription: ConsoleOidcIssuer needs ConsoleOidcClientId, and PublicUrl, which may be the ApiUrl output
        Assert: !Or
          - !Equals [!Ref ConsoleOidcIssuer, ""]
          - !And [!Not [!Equals [!Ref ConsoleOidcClientId, ""]], !Not [!Equals [!Ref PublicUrl, ""]]]

# The sandbox takes the false branch of every !If, so a condition used in an !If must be false by default.
Conditions:
  AdoptsTable: !Not [!Equals [!Ref ExistingTableName, ""]]
  CreatesTable: !Equals [!Ref ExistingTableName, ""]
  Reserves: !Equals [!Ref ReserveConcurrency, "true"]
  InVpc: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  HasDomain: !Not [!Equals [!Ref DomainName, ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]
  HasUrgentAlarmEmail: !Not [!Equals [!Ref UrgentAlarmEmail, ""]]
  HasMorningAlarmEmail: !Not [!Equals [!Ref MorningAlarmEmail, ""]]

# ======== 2. Function defaults ========

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 256
    # A function must have time to record the gateway's answer, and must end before its lock expires:
    # GATEWAY_TIMEOUT and the final write < Timeout < LOCK_LEASE < STUCK_AFTER
    Timeout: 38
    LoggingConfig:
      LogGroup: !Ref FunctionLogs
    VpcConfig: !If
      - InVpc
      - {SubnetIds: !Ref SubnetIds, SecurityGroupIds: !Ref SecurityGroupIds}
      - !Ref AWS::NoValue
    Environment:
      Variables:
        GOMAXPROCS: "1" # a function has at most one core, up to 1,769 MB
        STACK_NAME: !Ref AWS::StackName
        ATTEMPTS_TABLE: &tableName !If [AdoptsTable, !Ref ExistingTableName, !Ref AttemptsTable]
        ATTEMPTS_STREAM_ARN: &streamArn !If [AdoptsTable, !Ref ExistingTableStreamArn, !GetAtt AttemptsTable.StreamArn]
        TABLE_IS_ADOPTED: !If [AdoptsTable, "true", "false"]
        LOCKS_TABLE: !Ref LocksTable
        STATEMENTS_BUCKET: !Ref StatementsBucket
        ALARM_TOPIC_ARN: !Ref AlarmTopic
        URGENT_ALARM_TOPIC_ARN: !Ref UrgentAlarmTopic
        MORNING_ALARM_TOPIC_ARN: !Ref MorningAlarmTopic
        SHOP_NAME: !Ref ShopName
        PAYMENT_METHODS: !Ref PaymentMethods
        ORDER_PREFIX: !Ref OrderPrefix
        RECOVERY_POLICY: !Ref RecoveryPolicy
        # PUBLIC_URL never defaults to the domain. Buyers would be sent there before its DNS record can exist.
        PUBLIC_URL: !Ref PublicUrl
        DOMAIN_URL: !If [HasDomain, !Sub "https://${DomainName}", ""]
        EVENTS_URL: !Ref EventsUrl
        BILLING_RATE: !Ref BillingRate
        RECONCILE_RUNS: !Ref ReconcileRuns
        INDEX_SHARDS: !Ref IndexShards
        GATEWAY_TIMEOUT: 30s
        LOCK_LEASE: 40s
        STUCK_AFTER: 2m
        WATCH_FOR: 1h
        API_KEY_SECRET_ID: !Ref ApiKeySecret
        GATEWAY_SECRET_ID: !Ref GatewaySecret
        EVENTS_SECRET_ID: !Ref EventsSecret
        BUYER_KEY_SECRET_ID: !Ref BuyerKeySecret
        CONSOLE_OIDC_ISSUER: !Ref ConsoleOidcIssuer
        CONSOLE_OIDC_CLIENT_ID: !Ref ConsoleOidcClientId
        CONSOLE_OIDC_CLIENT_SECRET_ID: !Ref ConsoleSecret
        # These are empty, which means "not set". They are listed because `sam local` can override only listed variables.
        AWS_ENDPOINT_URL_DYNAMODB: ""
        API_KEY: ""
        BUYER_KEY: ""
        TOSS_API_URL: ""
        TOSS_CLIENT_KEY: ""
        TOSS_SECRET_KEY: ""
        TOSS_BILLING_CLIENT_KEY: ""
        TOSS_BILLING_SECRET_KEY: ""
        TOSS_API_SECRET_KEY: ""
        NICEPAY_API_URL: ""
        NICEPAY_CLIENT_KEY: ""
        NICEPAY_SECRET_KEY: ""
        KAKAOPAY_API_URL: ""
        KAKAOPAY_CID: ""
        KAKAOPAY_SECRET_KEY: ""

Resources:
  # ======== 3. Storage ========

  # Every lasting record: orders and their payment attempts, cards, subscriptions, events and staff.
  AttemptsTable:
    Type: AWS::DynamoDB::Table
    Condition: CreatesTable
    # Payment records must be kept for five years, so they outlive the stack.
    DeletionPolicy: Retain
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      DeletionProtectionEnabled: true
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      StreamSpecification: {StreamViewType: NEW_IMAGE}
      AttributeDefinitions:
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: duePK, AttributeType: S}
        - {AttributeName: dueSK, AttributeType: S}
        - {AttributeName: listPK, AttributeType: S}
        - {AttributeName: listSK, AttributeType: S}
        - {AttributeName: casePK, AttributeType: S}
        - {AttributeName: searchPK, AttributeType: S}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      GlobalSecondaryIndexes:
        - IndexName: Due
          KeySchema: [{AttributeName: duePK, KeyType: HASH}, {AttributeName: dueSK, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: List
          KeySchema: [{AttributeName: listPK, KeyType: HASH}, {AttributeName: listSK, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: Cases
          KeySchema: [{AttributeName: casePK, KeyType: HASH}, {AttributeName: listSK, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: Search
          KeySchema: [{AttributeName: searchPK, KeyType: HASH}, {AttributeName: listSK, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}

  # The short locks that let only one function at a time work on a payment.
  LocksTable:
    Type: AWS::DynamoDB::Table
    Metadata:
      checkov:
        skip: [{id: CKV_AWS_28, comment: "A lock lives for seconds, so there is nothing to restore"}]
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      BillingMode: PAY_PER_REQUEST
      TimeToLiveSpecification: {AttributeName: tidyAt, Enabled: true}
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}]

  StatementsBucket:
    Type: AWS::S3::Bucket
    Metadata:
      checkov:
        skip: [{id: CKV_AWS_18, comment: "Only this stack's functions read it or sign links to it, and the function log has each request for one"}]
    # The bucket outlives the stack. The shop may have used a statement for a tax return, and cannot
    # make that statement again after its merchant account has closed.
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration: [{ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}}]
      PublicAccessBlockConfiguration: {BlockPublicAcls: true, BlockPublicPolicy: true, IgnorePublicAcls: true, RestrictPublicBuckets: true}
      VersioningConfiguration: {Status: Enabled}
      LifecycleConfiguration:
        Rules: [{Status: Enabled, NoncurrentVersionExpiration: {NoncurrentDays: 7}}]

  StatementsBucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref StatementsBucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: "s3:*"
            Resource: [!GetAtt StatementsBucket.Arn, !Sub "${StatementsBucket.Arn}/*"]
            Condition: {Bool: {"aws:SecureTransport": "false"}}

  # The secrets outlive the stack, so that their values can be copied to a new stack.
  ApiKeySecret:
    <<: &retainedSecret {Type: AWS::SecretsManager::Secret, DeletionPolicy: RetainExceptOnCreate, UpdateReplacePolicy: Retain}
    Properties:
      Description: The API key of the shop's backend. During a rotation, two keys separated by a space
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  EventsSecret:
    <<: *retainedSecret
    Properties:
      Description: Signs events. A receiver's secret is whsec_ followed by this value
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  BuyerKeySecret:
    <<: *retainedSecret
    Properties:
      Description: The key of the digests that buyers are searched by. To rotate it, put a new key and a space before the old one
      # Never edit this line: a change would overwrite the key, and no earlier buyer could be found.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  GatewaySecret:
    <<: *retainedSecret
    Properties:
      Description: The gateways' keys, filled in after the first deployment
      # Never edit this line: a change would overwrite the keys of every stack.
      SecretString: '{"TOSS_CLIENT_KEY":"","TOSS_SECRET_KEY":"","NICEPAY_CLIENT_KEY":"","NICEPAY_SECRET_KEY":""}'

  ConsoleSecret:
    <<: *retainedSecret
    Properties:
      Description: The console's client secret at its OpenID Connect provider, filled in once there is one
      # Never edit this line: a change would overwrite the secret of every stack.
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # ======== 4. Shared permissions ========
  # docs/security.md says who can read and write what. No role may scan AttemptsTable or delete from it.
  #
  # These policies allow actions on the whole table. Each role's own `records` policy then denies every partition
  # key that is not in its two lists, one for reading and one for writing. The indexes hold only keys, and have no lists.
  #
  # Never move a permission out of these policies into a role. CloudFormation updates a policy before the roles
  # that use it, so the running functions would have neither for a while. That is why the lists are denials.
  #
  # A transaction writes to both tables, and AWS does not document whether the lock's key is then checked against these
  # lists too. So the list for writing also has the names of locks. No key of AttemptsTable can have such a name.

  # For functions that call a gateway and store its answer on the order.
  OrderAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt FunctionLogs.Arn}
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
            Resource: &tableArn !If
              - AdoptsTable
              - !Sub arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}
              - !GetAtt AttemptsTable.Arn
          - {Effect: Allow, Action: ["secretsmanager:GetSecretValue"], Resource: !Ref GatewaySecret}

  # For functions that take and release locks.
  LockAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["dynamodb:PutItem", "dynamodb:DeleteItem"], Resource: !GetAtt LocksTable.Arn}

  # For functions that check the shop's API key.
  ApiKeyAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["secretsmanager:GetSecretValue"], Resource: !Ref ApiKeySecret}

  # For functions that read events, sign them and post them to the shop.
  EventAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["dynamodb:Query"], Resource: *tableArn}
          - {Effect: Allow, Action: ["secretsmanager:GetSecretValue"], Resource: !Ref EventsSecret}

  # For functions that list and search all records for staff, and call the console's sign-in provider.
  StaffAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:Query"]
            Resource:
              - *tableArn
              - &dueIndex !Join [/, [*tableArn, index/Due]]
              - &listIndex !Join [/, [*tableArn, index/List]]
              - &casesIndex !Join [/, [*tableArn, index/Cases]]
              - &searchIndex !Join [/, [*tableArn, index/Search]]
          - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: *tableArn}
          - {Effect: Allow, Action: ["secretsmanager:GetSecretValue"], Resource: !Ref ConsoleSecret}
          - {Effect: Allow, Action: ["secretsmanager:GetSecretValue"], Resource: !Ref BuyerKeySecret}

  # For functions that read statements, or sign download links to them.
  StatementAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["s3:GetObject"], Resource: !Sub "${StatementsBucket.Arn}/*"}
          # Without ListBucket, S3 answers "forbidden" instead of "not found" for a missing file.
          - {Effect: Allow, Action: ["s3:ListBucket"], Resource: !GetAtt StatementsBucket.Arn}

  # Used by Lambda itself, to read the table's stream. The stream has every item, billing keys included, so a function's
  # own code may not read it, and gets only what passes its filter. Only the code's requests have a source function.
  StreamAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"]
            Resource: *streamArn
          - {Effect: Allow, Action: ["dynamodb:ListStreams"], Resource: "*"}
          - Effect: Deny
            Action: ["dynamodb:GetRecords"]
            Resource: "*"
            Condition: {ArnLike: {"lambda:SourceFunctionArn": "arn:*:lambda:*:*:function:*"}}

  # Used by Lambda itself, to join the subnets.
  VpcAccess:
    Type: AWS::IAM::ManagedPolicy
    Condition: InVpc
    Metadata:
      checkov:
        skip: [{id: CKV_AWS_111, comment: "Lambda demands these actions on every resource, as in AWS's own policy for VPC access"}]
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action:
              - ec2:CreateNetworkInterface
              - ec2:DescribeNetworkInterfaces
              - ec2:DescribeSubnets
              - ec2:DeleteNetworkInterface
              - ec2:AssignPrivateIpAddresses
              - ec2:UnassignPrivateIpAddresses
            Resource: "*"

  # ======== 5. The API ========
  # A route has no authorizer, because its function checks the credentials.

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      # The origins are set here because SAM drops the rest of CorsConfiguration if its AllowOrigins
      # uses !Split. SAM adds the routes and the other CORS settings to this body.
      DefinitionBody:
        openapi: "3.0.1"
        info: {title: !Ref AWS::StackName, version: "1.0"}
        paths: {}
        x-amazon-apigateway-cors:
          allowOrigins: !Split [",", !Ref AllowedOrigins]
      CorsConfiguration:
        AllowMethods: [GET, POST]
        AllowHeaders: [authorization, content-type, idempotency-key]
        ExposeHeaders: [idempotent-replayed, retry-after]
        MaxAge: 600
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref RequestsPerSecond
        ThrottlingBurstLimit: !Ref RequestsPerSecond
      AccessLogSettings:
        DestinationArn: !GetAtt AccessLogs.Arn
        # Log the route key and never the path, because the path of a return URL holds a checkout token.
        Format: >-
          {"requestId":"$context.requestId","time":"$context.requestTime","sourceIp":"$context.identity.sourceIp","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}

  # The domain is a second address of the same API. API Gateway's own address stays on, because links
  # that were issued earlier, the gateways' webhooks and the shop's backend use it.
  ApiDomain:
    Type: AWS::ApiGatewayV2::DomainName
    Condition: HasDomain
    Properties:
      DomainName: !Ref DomainName
      DomainNameConfigurations: [{EndpointType: REGIONAL, SecurityPolicy: TLS_1_2, CertificateArn: !Ref CertificateArn}]

  ApiDomainMapping:
    Type: AWS::ApiGatewayV2::ApiMapping
    Condition: HasDomain
    Properties:
      DomainName: !Ref ApiDomain
      ApiId: !Ref Api
      Stage: !Ref Api.Stage # a reference, so that CloudFormation creates the stage first

  # ---- prepare starts a payment attempt, before the buyer opens the gateway's window. It also serves the hosted checkout.
  PrepareFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/prepare
      Role: !GetAtt PrepareRole.Arn
      Events:
        # Every route gets the longest timeout that SAM allows, because SAM documents a default of only 5 seconds.
        Prepare: {Type: HttpApi, Properties: {<<: &post {ApiId: !Ref Api, Method: POST, TimeoutInMillis: 29000}, Path: "/payments/prepare"}}
        CheckoutPage: {Type: HttpApi, Properties: {<<: &get {<<: *post, Method: GET}, Path: "/checkout/{orderNo}/{token}"}}
        CheckoutView: {Type: HttpApi, Properties: {<<: *get, Path: "/checkout/{orderNo}"}}
        CheckoutTap: {Type: HttpApi, Properties: {<<: *post, Path: "/checkout/{orderNo}"}}
        BuyerReceipt: {Type: HttpApi, Properties: {<<: *post, Path: "/payments/cash-receipt"}}

  PrepareRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: &lambdaOnly
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref ApiKeyAccess
        - &vpcAccess !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: &readsOnly {Effect: Deny, Action: ["dynamodb:GetItem", "dynamodb:BatchGetItem", "dynamodb:Query"], Resource: *tableArn}
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, RECONCILE, ORDER#*, RECEIPT#*, HEALTH#*, PAUSE#*, MERCHANT#*, MERCHANTS#*]
              - <<: &writesOnly {Effect: Deny, Action: ["dynamodb:PutItem"], Resource: *tableArn}
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, ORDER#*, RECEIPT#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, &orderLock !Join ["-", [!Ref OrderPrefix, "*"]]]

  # ---- confirm asks the gateway to approve a payment, and shows the buyer the outcome.
  ConfirmFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/confirm
      Role: !GetAtt ConfirmRole.Arn
      Events:
        Confirm: {Type: HttpApi, Properties: {<<: *post, Path: "/payments/confirm"}}
        Status: {Type: HttpApi, Properties: {<<: *get, Path: "/payments/{pgOrderId}"}}
        Notice: {Type: HttpApi, Properties: {<<: *get, Path: "/payments/{pgOrderId}/notice"}}
        ReturnByRedirect: {Type: HttpApi, Properties: {<<: *get, Path: "/return/{gateway}/{pgOrderId}/{token}"}}
        ReturnByForm: {Type: HttpApi, Properties: {<<: *post, Path: "/return/{gateway}/{pgOrderId}/{token}"}}

  ConfirmRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref ApiKeyAccess, *vpcAccess]
      Policies:
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, RECONCILE, ORDER#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, ORDER#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, *orderLock]

  # ---- orders serves the shop's backend and the command line.
  OrdersFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/orders
      Role: !GetAtt OrdersRole.Arn
      Events:
        Create: {Type: HttpApi, Properties: {<<: *post, Path: "/orders"}}
        List: {Type: HttpApi, Properties: {<<: *get, Path: "/orders"}}
        Read: {Type: HttpApi, Properties: {<<: *get, Path: "/orders/{orderNo}"}}
        Cancel: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/cancel"}}
        Refund: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/refunds"}}
        TakeBackRefund: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/refunds/take-back"}}
        IssueReceipt: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/cash-receipt"}}
        CancelReceipt: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/cash-receipt/cancel"}}
        RegisterDelivery: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/delivery"}}
        Sync: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/sync"}}
        OrderEvents: {Type: HttpApi, Properties: {<<: *get, Path: "/orders/{orderNo}/events"}}
        Resend: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/events/resend"}}
        Resolve: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/cases/{number}/resolve"}}
        SubscriptionEvents: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/events"}}
        ResendSubscriptionEvents: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/events/resend"}}
        ResolveCardCase: {Type: HttpApi, Properties: {<<: *post, Path: "/cards/{cardId}/cases/{number}/resolve"}}
        ResolveSubscriptionCase: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/cases/{number}/resolve"}}
        Search: {Type: HttpApi, Properties: {<<: *get, Path: "/search"}}
        ListStaff: {Type: HttpApi, Properties: {<<: *get, Path: "/staff"}}
        AddMember: {Type: HttpApi, Properties: {<<: *post, Path: "/staff"}}
        RemoveMember: {Type: HttpApi, Properties: {<<: *post, Path: "/staff/remove"}}
        SignMemberOut: {Type: HttpApi, Properties: {<<: *post, Path: "/staff/sign-out"}}
        ListEvents: {Type: HttpApi, Properties: {<<: *get, Path: "/events"}}
        ListCases: {Type: HttpApi, Properties: {<<: *get, Path: "/cases"}}
        ReadAudit: {Type: HttpApi, Properties: {<<: *get, Path: "/audits/{day}"}}
        RequestAudit: {Type: HttpApi, Properties: {<<: *post, Path: "/audits/{day}"}}
        ListMerchantAccounts: {Type: HttpApi, Properties: {<<: *get, Path: "/merchant-accounts"}}
        TakeBackSameAccount: {Type: HttpApi, Properties: {<<: *post, Path: "/merchant-accounts/take-back"}}
        ListGateways: {Type: HttpApi, Properties: {<<: *get, Path: "/gateways"}}
        PauseGateway: {Type: HttpApi, Properties: {<<: *post, Path: "/gateways/{gateway}/pause"}}
        ResumeGateway: {Type: HttpApi, Properties: {<<: *post, Path: "/gateways/{gateway}/resume"}}
        Doctor: {Type: HttpApi, Properties: {<<: *post, Path: "/doctor"}}

  OrdersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref ApiKeyAccess, !Ref EventAccess, !Ref StaffAccess, *vpcAccess]
      Policies:
        - PolicyName: doctor
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:GetItem"], Resource: [!GetAtt LocksTable.Arn]}
              - {Effect: Allow, Action: ["sns:ListSubscriptionsByTopic"], Resource: [!Ref AlarmTopic, !Ref UrgentAlarmTopic, !Ref MorningAlarmTopic]}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, REF#*,
                       SUBSCRIPTIONREF#*, AUDIT#*, MEMBER#*, PAUSE#*, SALES]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, REF#*, AUDIT#*,
                       MEMBER#*, PAUSE#*, *orderLock]

  # ---- billing serves saved cards and subscriptions, and charges the renewals that are due.
  BillingFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/billing
      Role: !GetAtt BillingRole.Arn
      # A run starts charges for a minute, and each charge may hold its lock for 105 seconds.
      # If a charge outlasts the API's 29 seconds, the caller retries to learn the outcome.
      Timeout: 180
      # Lambda gives one whole core at this size. One run sends all scheduled renewals, so that core limits BillingRate.
      MemorySize: 1769
      Environment: {Variables: {GOGC: "400", GOMEMLIMIT: 1400MiB}} # spends spare memory on fewer garbage collections
      EventInvokeConfig: &noRetries {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60} # the next minute's run is the retry
      Events:
        EveryMinute: {Type: Schedule, Properties: {Schedule: rate(1 minute)}}
        CreateCard: {Type: HttpApi, Properties: {<<: *post, Path: "/cards"}}
        ImportCard: {Type: HttpApi, Properties: {<<: *post, Path: "/cards/import"}}
        CheckImport: {Type: HttpApi, Properties: {<<: *post, Path: "/imports/check"}}
        ListCards: {Type: HttpApi, Properties: {<<: *get, Path: "/cards"}}
        ReadCard: {Type: HttpApi, Properties: {<<: *get, Path: "/cards/{cardId}"}}
        ConfirmCard: {Type: HttpApi, Properties: {<<: *post, Path: "/cards/{cardId}/confirm"}}
        CardNotice: {Type: HttpApi, Properties: {<<: *get, Path: "/cards/{cardId}/notice"}}
        CardReturn: {Type: HttpApi, Properties: {<<: *get, Path: "/cards/{cardId}/return/{token}"}}
        DeleteCard: {Type: HttpApi, Properties: {<<: *post, Path: "/cards/{cardId}/delete"}}
        Charge: {Type: HttpApi, Properties: {<<: *post, Path: "/orders/{orderNo}/charge"}}
        Subscribe: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions"}}
        ListSubscriptions: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions"}}
        ReadSubscription: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}"}}
        Cancel: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/cancel"}}
        Resume: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/resume"}}
        ChangeCard: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/card"}}
        ChangePrice: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/price"}}
        SetProduct: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/product"}}
        ChangePlan: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/plan"}}
        PreviewPlan: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/plan/preview"}}
        Pause: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/pause"}}
        Extend: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/extend"}}
        Retry: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/retry"}}
        CreateProductLink: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/link"}}
        CreateLink: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/link"}}
        MemberPage: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/manage"}}
        JoinPage: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/join/{token}"}}
        CardWindowPage: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/cards/{cardId}/window/{token}"}}
        HostedCardReturn: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/cards/{cardId}/return/{token}"}}
        ReadView: {Type: HttpApi, Properties: {<<: *get, Path: "/subscriptions/{subscriptionId}/page"}}
        ActAsMember: {Type: HttpApi, Properties: {<<: *post, Path: "/subscriptions/{subscriptionId}/page"}}
        ReadRestore: {Type: HttpApi, Properties: {<<: *get, Path: "/restore"}}
        CheckRestore: {Type: HttpApi, Properties: {<<: *post, Path: "/restore/check"}}
        FinishRestore: {Type: HttpApi, Properties: {<<: *post, Path: "/restore/finish"}}

  BillingRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref ApiKeyAccess, !Ref EventAccess, *vpcAccess]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [*dueIndex, *listIndex, *searchIndex]}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: *tableArn}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*,
                       CARDREF#*, SUBSCRIPTIONREF#*, SUBSCRIPTIONPRODUCT#*, BILLINGKEY#*, CARDREPORT#*, PACE#*, POOL#*, RESTORE#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, CARDREF#*,
                       SUBSCRIPTIONREF#*, SUBSCRIPTIONPRODUCT#*, BILLINGKEY#*, CARDREPORT#*, PACE#*, POOL#*, RESTORE#*, *orderLock, card_*]

  # ---- statements serves the monthly statements, which audit writes.
  StatementsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/statements
      Role: !GetAtt StatementsRole.Arn
      Events:
        Read: {Type: HttpApi, Properties: {<<: *get, Path: "/statements/{month}"}}
        MakeAgain: {Type: HttpApi, Properties: {<<: *post, Path: "/statements/{month}"}}

  StatementsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref ApiKeyAccess, !Ref StatementAccess, *vpcAccess]
      Policies:
        - PolicyName: requests
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["logs:CreateLogStream", "logs:PutLogEvents"], Resource: !GetAtt FunctionLogs.Arn}
              - {Effect: Allow, Action: ["dynamodb:GetItem", "dynamodb:PutItem"], Resource: *tableArn}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, RECONCILE, STATEMENT]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, STATEMENT]

  # ---- console serves the pages for staff.
  ConsoleFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/console
      Role: !GetAtt ConsoleRole.Arn
      Timeout: 28 # under the route's timeout, so that staff see our page about an unknown outcome and not API Gateway's error
      Events:
        Home: {Type: HttpApi, Properties: {<<: *get, Path: "/console"}}
        Page: {Type: HttpApi, Properties: {<<: *get, Path: "/console/{proxy+}"}}
        Form: {Type: HttpApi, Properties: {<<: *post, Path: "/console/{proxy+}"}}

  # The console can read neither the API key nor the secret that signs events.
  ConsoleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref StaffAccess, !Ref StatementAccess, *vpcAccess]
      Policies:
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*,
                       AUDIT#*, STATEMENT, MEMBER#*, PAUSE#*, ACTION#*, REF#*, SUBSCRIPTIONREF#*, BACKFILL, SALES, APPROVAL#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, AUDIT#*,
                       STATEMENT, MEMBER#*, PAUSE#*, ACTION#*, APPROVAL#*, *orderLock]

  # ---- webhook receives the gateways' notifications. A notification only asks for a look-up.
  WebhookFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/webhook
      Role: !GetAtt WebhookRole.Arn
      Timeout: 9 # Toss waits 10 seconds for the answer
      Events:
        Webhook: {Type: HttpApi, Properties: {<<: *post, Path: "/webhooks/{gateway}"}}

  # Anybody can call the webhook, so it cannot reach a card. It leaves a CARDREPORT for dispatch instead.
  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, *vpcAccess]
      Policies:
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, RECONCILE, ORDER#*, CARDREPORT#*, KEY#*, BILLINGKEY#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, ORDER#*, CARDREPORT#*]

  # ======== 6. Background functions ========

  # ---- reconcile does the work that is due each minute, such as net-cancelling a stuck payment.
  ReconcileFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/reconcile
      Role: !GetAtt ReconcileRole.Arn
      Timeout: 58
      MemorySize: 1024 # a run lists up to 25,000 orders for each shard
      ReservedConcurrentExecutions: !If [Reserves, !Ref ReconcileRuns, !Ref AWS::NoValue]
      EventInvokeConfig: *noRetries
      Events:
        EveryMinute: {Type: Schedule, Properties: {Schedule: rate(1 minute)}}

  ReconcileRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref EventAccess, *vpcAccess]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [*dueIndex, *casesIndex]}
              # After a change of keys, reconcile searches the charges for a payment of the old keys.
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [*listIndex]}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: *tableArn}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, APPROVAL#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, SHARDS, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*,
                       APPROVAL#*, *orderLock]

  # Reconcile invokes itself to share a large backlog. Inside ReconcileRole this policy would be a
  # circular dependency: the role would need the function's ARN, and the function needs the role.
  ReconcileStartsItself:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref ReconcileRole
      PolicyName: backlog
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !GetAtt ReconcileFunction.Arn}

  # ---- dispatch follows the table's stream, and does a record's new work at once, such as posting its events.
  DispatchFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/dispatch
      Role: !GetAtt DispatchRole.Arn
      Timeout: 58
      ReservedConcurrentExecutions: !If [Reserves, 10, !Ref AWS::NoValue]
      EventInvokeConfig: *noRetries
      Environment: {Variables: {BILLING_FUNCTION: !Ref BillingFunction}}
      Events:
        Stream:
          Type: DynamoDB
          Properties:
            Stream: *streamArn
            StartingPosition: TRIM_HORIZON
            # Each shard gets one run, which posts its batch in parallel. With more runs,
            # a slow shop could use up a new account's ten concurrent runs.
            BatchSize: 64
            ParallelizationFactor: 1
            MaximumRetryAttempts: 0 # reconcile is the retry
            MaximumRecordAgeInSeconds: 3600
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"wake": {"S": ["dispatch"]}}}}'

  DispatchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref LockAccess, !Ref EventAccess, !Ref StreamAccess, *vpcAccess]
      Policies:
        - PolicyName: renewals
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !GetAtt BillingFunction.Arn}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, RECONCILE, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, CARDREPORT#*,
                       POOL#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys:
                      [TABLE, ORDER#*, RECEIPT#*, KEY#*, HEALTH#*, MERCHANT#*, MERCHANTS#*, CARD#*, SUBSCRIPTION#*, CARDREPORT#*, POOL#*, *orderLock]

  # Dispatch invokes itself to call a gateway, so that the stream does not wait for the answer. This policy is
  # outside DispatchRole for the same reason as ReconcileStartsItself.
  DispatchStartsItself:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref DispatchRole
      PolicyName: lookups
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: ["lambda:InvokeFunction"], Resource: !GetAtt DispatchFunction.Arn}

  # ---- audit compares our records with the gateways' lists, writes statements, and counts sales.
  AuditFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/audit
      Role: !GetAtt AuditRole.Arn
      Timeout: 900
      # 1,769 MB is one whole core. With less, a statement would take longer and cost the same.
      MemorySize: 1769
      Environment: {Variables: {GOGC: "250", GOMEMLIMIT: 1400MiB}}
      EphemeralStorage: {Size: 10240} # a statement's rows are sorted in temporary files
      # No later run repeats a day's audit, so a failed audit is retried. An hour covers two timeouts and the pauses
      # after them. By default Lambda would keep six hours of throttled sales counts, and then start them all.
      EventInvokeConfig: {MaximumRetryAttempts: 2, MaximumEventAgeInSeconds: 3600}
      Events:
        EveryMorning: {Type: Schedule, Properties: {Schedule: "cron(0 21 * * ? *)"}} # 06:00 in Korea
        EveryMinute: {Type: Schedule, Properties: {Schedule: rate(1 minute), Input: '{"countSales": true}'}}
        Stream:
          Type: DynamoDB
          Properties:
            Stream: *streamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 1
            MaximumRetryAttempts: 1
            MaximumRecordAgeInSeconds: 3600
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"wake": {"S": ["audit"]}}}}'

  AuditRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument: *lambdaOnly
      ManagedPolicyArns: [!Ref OrderAccess, !Ref StatementAccess, !Ref StreamAccess, *vpcAccess]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [*listIndex]}
              # A month is not final while an order has an unknown outcome, and only this index lists those.
              - {Effect: Allow, Action: ["dynamodb:Query"], Resource: [*dueIndex]}
              - {Effect: Allow, Action: ["dynamodb:BatchGetItem"], Resource: [*tableArn]}
              - {Effect: Allow, Action: ["s3:PutObject"], Resource: !Sub "${StatementsBucket.Arn}/*"}
        - PolicyName: records
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - <<: *readsOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, RECONCILE, SHARDS, ORDER#*, AUDIT#*, STATEMENT, SALES, BACKFILL, KEY#*]
              - <<: *writesOnly
                Condition:
                  ForAnyValue:StringNotLike:
                    dynamodb:LeadingKeys: [TABLE, SHARDS, ORDER#*, AUDIT#*, STATEMENT, SALES, BACKFILL]

  # ======== 7. Alarms and dashboard ========
  # docs/operations.md says what to do about each alarm. Every alarm tells AlarmTopic, and one of the other two topics.

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  UrgentAlarmTopic:
    Type: AWS::SNS::Topic

  UrgentAlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasUrgentAlarmEmail
    Properties: {TopicArn: !Ref UrgentAlarmTopic, Protocol: email, Endpoint: !Ref UrgentAlarmEmail}

  MorningAlarmTopic:
    Type: AWS::SNS::Topic

  MorningAlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasMorningAlarmEmail
    Properties: {TopicArn: !Ref MorningAlarmTopic, Protocol: email, Endpoint: !Ref MorningAlarmEmail}

  # ---- Payments
  OldestUnknownAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      # Every alarm starts from the defaults in `alarm`. A maximumAlarm rings when the five-minute maximum of one
      # of our metrics is above its threshold, which is 0 by default. A sumAlarm uses the five-minute sum.
      # An alarm's actions are `urgent` or `morning`.
      <<: &maximumAlarm
        <<:
          - &alarm
            EvaluationPeriods: 1
            ComparisonOperator: GreaterThanThreshold
            Threshold: 0
            TreatMissingData: notBreaching
          - &ourMetric {Namespace: hanbeon, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
        Statistic: Maximum
        Period: 300
      AlarmName: !Sub ${AWS::StackName}-OldestUnknownAlarm
      AlarmDescription: An outcome has been unknown for ten minutes. Run hanbeon list --status PROCESSING
      AlarmActions: &urgent [!Ref AlarmTopic, !Ref UrgentAlarmTopic]
      OKActions: *urgent
      MetricName: OldestUnknownSeconds
      Threshold: 600

  ReconcileStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: &sumAlarm {<<: *maximumAlarm, Statistic: Sum}
      AlarmName: !Sub ${AWS::StackName}-ReconcileStoppedAlarm
      AlarmDescription: Reconcile has not finished a run for five minutes, so nothing is being net-cancelled. Run hanbeon doctor
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: ReconcileRuns
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

  OpenCasesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-OpenCasesAlarm
      AlarmDescription: Some order still needs a person. Run hanbeon cases
      AlarmActions: &morning [!Ref AlarmTopic, !Ref MorningAlarmTopic]
      OKActions: *morning
      MetricName: OpenCases

  OpenUrgentCasesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-OpenUrgentCasesAlarm
      AlarmDescription: A case about money that may be wrong is still open. Run hanbeon cases
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: OpenUrgentCases

  RestoreHoldAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-RestoreHoldAlarm
      AlarmDescription: The table is a restored copy, and earlier orders and subscriptions are on hold. Run hanbeon restore
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: RestoreHolds

  NewCaseAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-NewCaseAlarm
      AlarmDescription: A case has just opened. Run hanbeon cases
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        # A function can die after opening a case and before logging it, so a rise in open cases counts too.
        - {Id: result, Expression: "FILL(opened, 0) + IF(DIFF(orders) > 0, 1, 0)"}
        - {Id: opened, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: CasesOpened}, Stat: Sum, Period: 60}}
        - {Id: orders, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: OpenCases}, Stat: Maximum, Period: 60}}
      # Metrics arrive late, and FILL gives 0 until they do. The newest minute alone would never ring, so look at three.
      EvaluationPeriods: 3
      DatapointsToAlarm: 1

  NewUrgentCaseAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-NewUrgentCaseAlarm
      AlarmDescription: A case about money that may be wrong has just opened. Run hanbeon cases
      AlarmActions: *urgent
      OKActions: *urgent
      Metrics:
        - {Id: result, Expression: "FILL(opened, 0) + IF(DIFF(orders) > 0, 1, 0)"}
        - {Id: opened, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: UrgentCasesOpened}, Stat: Sum, Period: 60}}
        - {Id: orders, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: OpenUrgentCases}, Stat: Maximum, Period: 60}}
      EvaluationPeriods: 3
      DatapointsToAlarm: 1

  RefundRefusedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sumAlarm
      AlarmName: !Sub ${AWS::StackName}-RefundRefusedAlarm
      AlarmDescription: A gateway refused a refund, so a buyer is still waiting for money. Search the log for refund.failed
      AlarmActions: *morning
      OKActions: *morning
      MetricName: RefundsRefused
      Period: 60

  UndeliveredEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-UndeliveredEventsAlarm
      AlarmDescription: The shop has not accepted an event for fifteen minutes. Run hanbeon doctor
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: OldestUndeliveredSeconds
      Period: 7200
      Threshold: 900

  # ---- Subscriptions
  RenewalsOverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-RenewalsOverdueAlarm
      AlarmDescription: A renewal has been waiting for an hour, or billing has stopped running. Search the log for "renewals due"
      AlarmActions: *morning
      OKActions: *morning
      MetricName: OldestOverdueRenewalSeconds
      Period: 900
      Threshold: 3600
      TreatMissingData: breaching

  RenewalsFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-RenewalsFailingAlarm
      AlarmDescription: Over half of the renewals fail at their first try, which points at us rather than at the cards. Run hanbeon doctor
      AlarmActions: *urgent
      OKActions: *urgent
      Metrics:
        - {Id: result, Expression: "IF(failed >= 10, failed / renewals, 0)"}
        - {Id: failed, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: RenewalsFailed}, Stat: Sum, Period: 3600}}
        - {Id: renewals, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: Renewals}, Stat: Sum, Period: 3600}}
      Threshold: 0.5

  # ---- Gateways
  GatewayRefusedSetupAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sumAlarm
      AlarmName: !Sub ${AWS::StackName}-GatewayRefusedSetupAlarm
      AlarmDescription: A gateway refuses our keys or our address. Run hanbeon doctor
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: GatewayRefusedSetup

  GatewayErrorRateAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-GatewayErrorRateAlarm
      AlarmDescription: Over a fifth of gateway calls get no usable answer. Run hanbeon doctor
      AlarmActions: *urgent
      OKActions: *urgent
      Metrics:
        - {Id: result, Expression: "IF(errors >= 5, errors / calls, 0)"}
        - {Id: errors, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: GatewayErrors}, Stat: Sum, Period: 300}}
        - {Id: calls, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: GatewayCalls}, Stat: Sum, Period: 300}}
      Threshold: 0.2

  # ---- Audits
  AuditDifferencesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-AuditDifferencesAlarm
      AlarmDescription: A day's movements differ from a gateway's list. Run hanbeon audit
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: AuditDifferences
      Period: 3600

  SettlementDifferencesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-SettlementDifferencesAlarm
      AlarmDescription: A gateway's settlement list has a new difference from the ledger. Run hanbeon statement
      AlarmActions: *morning
      OKActions: *morning
      MetricName: SettlementDifferences
      Period: 3600

  AuditIncompleteAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-AuditIncompleteAlarm
      AlarmDescription: A gateway's list or look-ups failed, so payments are unchecked. Run hanbeon audit --rerun
      AlarmActions: *morning
      OKActions: *morning
      MetricName: AuditsIncomplete
      Period: 3600

  AuditMissingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-AuditMissingAlarm
      AlarmDescription: No daily audit has finished for 26 hours. Run hanbeon audit
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        # Count only the hours in which reconcile ran, so that a new stack does not ring before its first audit.
        - {Id: result, Expression: "IF(runs > 0 AND FILL(audits, 0) < 1, 1, 0)"}
        - {Id: audits, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: DailyAudits}, Stat: Sum, Period: 3600}}
        - {Id: runs, ReturnData: false, MetricStat: {Metric: {<<: *ourMetric, MetricName: ReconcileRuns}, Stat: Sum, Period: 3600}}
      EvaluationPeriods: 26

  # ---- Faults in hanbeon or in AWS
  BrokenRecordAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sumAlarm
      AlarmName: !Sub ${AWS::StackName}-BrokenRecordAlarm
      AlarmDescription: A stored item cannot be read, or a change to it was refused. Search the log for BrokenRecords
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: BrokenRecords
      Period: 60

  InternalErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sumAlarm
      AlarmName: !Sub ${AWS::StackName}-InternalErrorsAlarm
      AlarmDescription: Requests or due work are failing. Search the functions' log for level ERROR
      AlarmActions: *urgent
      OKActions: *urgent
      MetricName: InternalErrors
      Threshold: 4

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *sumAlarm
      AlarmName: !Sub ${AWS::StackName}-ApiErrorsAlarm
      AlarmDescription: The API answered 5xx at least five times in five minutes. Read the access log
      AlarmActions: *urgent
      OKActions: *urgent
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Threshold: 4

  StreamBehindAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *maximumAlarm
      AlarmName: !Sub ${AWS::StackName}-StreamBehindAlarm
      AlarmDescription: Dispatch is over five minutes behind the table's stream. Run hanbeon doctor
      AlarmActions: *morning
      OKActions: *morning
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]
      Threshold: 300000

  # ---- Each function's errors and throttles
  #
  # An alarm can watch at most ten metrics, so the functions are divided between pairs of alarms:
  # the API's functions first, and the background functions in the pair that ends in 2. Add a new
  # function to both alarms of one pair. When a pair is full, copy it under the next number.

  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-FunctionErrorsAlarm
      AlarmDescription: A function crashed, timed out or could not start. Read the functions' log
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - Id: prepare
          ReturnData: false
          MetricStat:
            <<: &fiveMinutes {Stat: Sum, Period: 300}
            Metric:
              <<: &errors {Namespace: AWS/Lambda, MetricName: Errors}
              Dimensions: [{Name: FunctionName, Value: !Ref PrepareFunction}]
        - {Id: confirm, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref ConfirmFunction}]}}}
        - {Id: orders, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref OrdersFunction}]}}}
        - {Id: billing, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref BillingFunction}]}}}
        - {Id: statements, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref StatementsFunction}]}}}
        - {Id: console, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref ConsoleFunction}]}}}
        - {Id: webhook, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref WebhookFunction}]}}}

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-FunctionThrottlesAlarm
      AlarmDescription: Lambda is turning invocations away. Raise the quota of concurrent executions
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - Id: prepare
          ReturnData: false
          MetricStat:
            <<: *fiveMinutes
            Metric:
              <<: &throttles {Namespace: AWS/Lambda, MetricName: Throttles}
              Dimensions: [{Name: FunctionName, Value: !Ref PrepareFunction}]
        - {Id: confirm, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref ConfirmFunction}]}}}
        - {Id: orders, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref OrdersFunction}]}}}
        - {Id: billing, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref BillingFunction}]}}}
        - {Id: statements, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref StatementsFunction}]}}}
        - {Id: console, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref ConsoleFunction}]}}}
        - {Id: webhook, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref WebhookFunction}]}}}

  FunctionErrorsAlarm2:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-FunctionErrorsAlarm2
      AlarmDescription: A function crashed, timed out or could not start. Read the functions' log
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - {Id: reconcile, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref ReconcileFunction}]}}}
        - {Id: dispatch, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]}}}
        - {Id: audit, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *errors, Dimensions: [{Name: FunctionName, Value: !Ref AuditFunction}]}}}

  FunctionThrottlesAlarm2:
    Type: AWS::CloudWatch::Alarm
    Properties:
      <<: *alarm
      AlarmName: !Sub ${AWS::StackName}-FunctionThrottlesAlarm2
      AlarmDescription: Lambda is turning invocations away. Raise the quota of concurrent executions
      AlarmActions: *morning
      OKActions: *morning
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - {Id: reconcile, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref ReconcileFunction}]}}}
        - {Id: dispatch, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]}}}
        - {Id: audit, ReturnData: false, MetricStat: {<<: *fiveMinutes, Metric: {<<: *throttles, Dimensions: [{Name: FunctionName, Value: !Ref AuditFunction}]}}}

  # ---- Dashboard
  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
          {"widgets": [
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Unknown outcomes and open cases", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
              ["hanbeon", "UnknownOutcomes", "Stack", "${AWS::StackName}"],
              ["hanbeon", "OpenUrgentCases", "Stack", "${AWS::StackName}"],
              ["hanbeon", "OpenCases", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Oldest unknown outcome and undelivered event", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
              ["hanbeon", "OldestUnknownSeconds", "Stack", "${AWS::StackName}"],
              ["hanbeon", "OldestUndeliveredSeconds", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Gateway calls", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["hanbeon", "GatewayCalls", "Stack", "${AWS::StackName}"],
              ["hanbeon", "GatewayErrors", "Stack", "${AWS::StackName}"],
              ["hanbeon", "GatewayRefusedSetup", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Reconcile runs and internal errors", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["hanbeon", "ReconcileRuns", "Stack", "${AWS::StackName}"],
              ["hanbeon", "InternalErrors", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Audit", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
              ["hanbeon", "AuditDifferences", "Stack", "${AWS::StackName}"],
              ["hanbeon", "AuditsIncomplete", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Renewals at their first try", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["hanbeon", "Renewals", "Stack", "${AWS::StackName}"],
              ["hanbeon", "RenewalsFailed", "Stack", "${AWS::StackName}"]]}},
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "API", "region": "${AWS::Region}", "stat": "Sum", "period": 300, "metrics": [
              ["AWS/ApiGateway", "Count", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "4xx", "ApiId", "${Api}"],
              ["AWS/ApiGateway", "5xx", "ApiId", "${Api}"]]}}
          ]}

# ======== 8. Outputs ========

Outputs:
  ApiUrl:
    Description: HANBEON_URL for the command line, and the base of every route
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  DomainUrl:
    Condition: HasDomain
    Description: The value for PublicUrl, once hanbeon doctor says that the domain reaches this stack
    Value: !Sub https://${DomainName}
  DomainTarget:
    Condition: HasDomain
    Description: The value of the domain's CNAME record, or the target of its alias record in Route 53
    Value: !GetAtt ApiDomain.RegionalDomainName
  DomainTargetZoneId:
    Condition: HasDomain
    Description: The hosted zone of DomainTarget, for an alias record in Route 53
    Value: !GetAtt ApiDomain.RegionalHostedZoneId
  # The webhooks never use the domain, so that they depend on neither its DNS record nor its certificate.
  TossWebhookUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/webhooks/toss
  NicepayWebhookUrl:
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}/webhooks/nicepay
  ApiKeySecretArn:
    Value: !Ref ApiKeySecret
  GatewaySecretArn:
    Value: !Ref GatewaySecret
  EventsSecretArn:
    Value: !Ref EventsSecret
  BuyerKeySecretArn:
    Value: !Ref BuyerKeySecret
  ConsoleSecretArn:
    Value: !Ref ConsoleSecret
  AttemptsTableName:
    Description: The table that holds the payment records
    Value: *tableName
  StatementsBucketName:
    Description: The bucket that holds the monthly statements
    Value: !Ref StatementsBucket
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  UrgentAlarmTopicArn:
    Value: !Ref UrgentAlarmTopic
  MorningAlarmTopicArn:
    Value: !Ref MorningAlarmTopic
  FunctionLogGroup:
    Value: !Ref FunctionLogs
  AccessLogGroup:
    Value: !Ref AccessLogs

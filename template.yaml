AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: hanbeon, a payment backend that moves money exactly once

Metadata:
  cfn-lint:
    # W1030 objects that the empty ExistingTableStreamArn is no ARN, but it is used only when it is set.
    config: {ignore_checks: [W1030]}

Parameters:
  AllowedOrigins:
    Type: String
    Description: The origins of your shop's pages, separated by commas, such as https://shop.example
    AllowedPattern: ^https?://[^/,\s]+(,https?://[^/,\s]+)*$
    ConstraintDescription: must be origins with no path or space, such as https://shop.example,http://localhost:3000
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
    Description: The API's address as browsers reach it. Needed behind a proxy or a base path, and for the console
    AllowedPattern: ^(https://\S+)?$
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
    Description: Who is told of alarms. If empty, subscribe to the alarm topic yourself
  RequestsPerSecond:
    Type: Number
    Default: 200
    MinValue: 1
    Description: Each route answers 429 above this rate
  BillingRate:
    Type: Number
    Default: 80
    MinValue: 0
    MaxValue: 1000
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
  LogRetentionDays:
    Type: Number
    Default: 90
    AllowedValues: [7, 14, 30, 60, 90, 180, 365, 731, 1827]
  SubnetIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Private subnets behind a NAT gateway, if a gateway must see a fixed address
  SecurityGroupIds:
    Type: CommaDelimitedList
    Default: ""
    Description: Security groups that allow outbound HTTPS. Required with SubnetIds
  Architecture:
    Type: String
    Default: arm64
    AllowedValues: [arm64, x86_64]
    Description: The functions' processor. Give sam build the same value
  ReserveConcurrency:
    Type: String
    Default: "false"
    AllowedValues: ["true", "false"]
    Description: Keeps runs free for reconcile and caps dispatch. The account must allow 110 concurrent runs more than ReconcileRuns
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
  TheConsoleHasAClientAndAnAddress:
    Assertions:
      - AssertDescription: ConsoleOidcIssuer needs ConsoleOidcClientId, and PublicUrl, which may be the ApiUrl output
        Assert: !Or
          - !Equals [!Ref ConsoleOidcIssuer, ""]
          - !And [!Not [!Equals [!Ref ConsoleOidcClientId, ""]], !Not [!Equals [!Ref PublicUrl, ""]]]

# Each condition that an !If uses is false by default. The sandbox counts on that.
Conditions:
  AdoptsTable: !Not [!Equals [!Ref ExistingTableName, ""]]
  CreatesTable: !Equals [!Ref ExistingTableName, ""]
  Reserves: !Equals [!Ref ReserveConcurrency, "true"]
  InVpc: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [!Ref Architecture]
    MemorySize: 256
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
        GOMAXPROCS: "1" # at these sizes a function has less than one core
        STACK_NAME: !Ref AWS::StackName
        ATTEMPTS_TABLE: !If [AdoptsTable, !Ref ExistingTableName, !Ref AttemptsTable]
        LOCKS_TABLE: !Ref LocksTable
        STATEMENTS_BUCKET: !Ref StatementsBucket
        ORDER_PREFIX: !Ref OrderPrefix
        RECOVERY_POLICY: !Ref RecoveryPolicy
        PUBLIC_URL: !Ref PublicUrl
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
        CONSOLE_OIDC_ISSUER: !Ref ConsoleOidcIssuer
        CONSOLE_OIDC_CLIENT_ID: !Ref ConsoleOidcClientId
        CONSOLE_OIDC_CLIENT_SECRET_ID: !Ref ConsoleSecret
        # Empty means "not set". `sam local` can only override what is listed here.
        AWS_ENDPOINT_URL_DYNAMODB: ""
        API_KEY: ""
        TOSS_API_URL: ""
        TOSS_CLIENT_KEY: ""
        TOSS_SECRET_KEY: ""
        TOSS_BILLING_CLIENT_KEY: ""
        TOSS_BILLING_SECRET_KEY: ""
        NICEPAY_API_URL: ""
        NICEPAY_CLIENT_KEY: ""
        NICEPAY_SECRET_KEY: ""

Resources:
  # ---- The API and its functions

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      # A function in CorsConfiguration.AllowOrigins would replace the whole CORS
      # object, so the origins stand here. SAM adds the routes and the rest to it.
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
        # The route key, never the path: a return URL holds a checkout token.
        Format: >-
          {"requestId":"$context.requestId","time":"$context.requestTime","sourceIp":"$context.identity.sourceIp","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}

  PrepareFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/prepare
      Role: !GetAtt PrepareRole.Arn
      Events:
        Prepare:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/payments/prepare", TimeoutInMillis: 29000}

  ConfirmFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/confirm
      Role: !GetAtt ConfirmRole.Arn
      Events:
        Confirm:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/payments/confirm", TimeoutInMillis: 29000}
        Status:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/payments/{pgOrderId}", TimeoutInMillis: 29000}
        Notice:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/payments/{pgOrderId}/notice", TimeoutInMillis: 29000}
        ReturnByRedirect:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/return/{gateway}/{pgOrderId}/{token}", TimeoutInMillis: 29000}
        ReturnByForm:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/return/{gateway}/{pgOrderId}/{token}", TimeoutInMillis: 29000}

  OrdersFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/orders
      Role: !GetAtt OrdersRole.Arn
      Events:
        Create:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders", TimeoutInMillis: 29000}
        List:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/orders", TimeoutInMillis: 29000}
        Read:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/orders/{orderNo}", TimeoutInMillis: 29000}
        Cancel:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/cancel", TimeoutInMillis: 29000}
        Refund:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/refunds", TimeoutInMillis: 29000}
        Sync:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/sync", TimeoutInMillis: 29000}
        OrderEvents:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/orders/{orderNo}/events", TimeoutInMillis: 29000}
        Resend:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/events/resend", TimeoutInMillis: 29000}
        Resolve:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/cases/{number}/resolve", TimeoutInMillis: 29000}
        Search:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/search", TimeoutInMillis: 29000}
        ListStaff:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/staff", TimeoutInMillis: 29000}
        AddMember:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/staff", TimeoutInMillis: 29000}
        RemoveMember:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/staff/remove", TimeoutInMillis: 29000}
        SignMemberOut:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/staff/sign-out", TimeoutInMillis: 29000}
        ListEvents:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/events", TimeoutInMillis: 29000}
        ListCases:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/cases", TimeoutInMillis: 29000}
        ReadAudit:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/audits/{day}", TimeoutInMillis: 29000}
        RequestAudit:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/audits/{day}", TimeoutInMillis: 29000}
        Doctor:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/doctor", TimeoutInMillis: 29000}

  BillingFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/billing
      Role: !GetAtt BillingRole.Arn
      # A run starts charges for a minute, and each may hold its lock for 105 seconds.
      # A caller whose charge outlasts the API's 29 seconds asks again.
      Timeout: 180
      MemorySize: 512
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60} # the next run is the retry
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}
        CreateCard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/cards", TimeoutInMillis: 29000}
        ListCards:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/cards", TimeoutInMillis: 29000}
        ReadCard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/cards/{cardId}", TimeoutInMillis: 29000}
        ConfirmCard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/cards/{cardId}/confirm", TimeoutInMillis: 29000}
        CardNotice:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/cards/{cardId}/notice", TimeoutInMillis: 29000}
        CardReturn:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/cards/{cardId}/return/{token}", TimeoutInMillis: 29000}
        DeleteCard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/cards/{cardId}/delete", TimeoutInMillis: 29000}
        Charge:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/orders/{orderNo}/charge", TimeoutInMillis: 29000}
        Subscribe:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/subscriptions", TimeoutInMillis: 29000}
        ListSubscriptions:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/subscriptions", TimeoutInMillis: 29000}
        ReadSubscription:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/subscriptions/{subscriptionId}", TimeoutInMillis: 29000}
        Cancel:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/subscriptions/{subscriptionId}/cancel", TimeoutInMillis: 29000}
        Resume:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/subscriptions/{subscriptionId}/resume", TimeoutInMillis: 29000}
        ChangeCard:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/subscriptions/{subscriptionId}/card", TimeoutInMillis: 29000}
        ChangePrice:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/subscriptions/{subscriptionId}/price", TimeoutInMillis: 29000}

  StatementsFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/statements
      Role: !GetAtt StatementsRole.Arn
      Events:
        Read:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/statements/{month}", TimeoutInMillis: 29000}
        MakeAgain:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/statements/{month}", TimeoutInMillis: 29000}

  ConsoleFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/console
      Role: !GetAtt ConsoleRole.Arn
      Timeout: 28 # so that staff see our page about an unknown outcome, and never API Gateway's timeout
      Events:
        Home:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/console", TimeoutInMillis: 29000}
        Page:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: GET, Path: "/console/{proxy+}", TimeoutInMillis: 29000}
        Form:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/console/{proxy+}", TimeoutInMillis: 29000}

  WebhookFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/webhook
      Role: !GetAtt WebhookRole.Arn
      Timeout: 9 # Toss waits 10 s
      Events:
        Webhook:
          Type: HttpApi
          Properties: {ApiId: !Ref Api, Method: POST, Path: "/webhooks/{gateway}", TimeoutInMillis: 29000}

  ReconcileFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/reconcile
      Role: !GetAtt ReconcileRole.Arn
      Timeout: 58
      MemorySize: 1024 # a run lists up to 25,000 orders for each shard
      ReservedConcurrentExecutions: !If [Reserves, !Ref ReconcileRuns, !Ref AWS::NoValue]
      EventInvokeConfig: {MaximumRetryAttempts: 0, MaximumEventAgeInSeconds: 60} # the next run is the retry
      Events:
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute)}

  DispatchFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/dispatch
      Role: !GetAtt DispatchRole.Arn
      Timeout: 58
      ReservedConcurrentExecutions: !If [Reserves, 10, !Ref AWS::NoValue]
      Environment: {Variables: {BILLING_FUNCTION: !Ref BillingFunction}}
      Events:
        Stream:
          Type: DynamoDB
          Properties:
            Stream: !If [AdoptsTable, !Ref ExistingTableStreamArn, !GetAtt AttemptsTable.StreamArn]
            StartingPosition: TRIM_HORIZON
            # One run for each shard, which posts its batch side by side. More would let
            # a slow shop use up a new account's ten concurrent runs.
            BatchSize: 64
            ParallelizationFactor: 1
            MaximumRetryAttempts: 0 # reconcile is the retry
            MaximumRecordAgeInSeconds: 3600
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"wake": {"S": ["dispatch"]}}}}'

  AuditFunction:
    Type: AWS::Serverless::Function
    Metadata: {BuildMethod: go1.x}
    Properties:
      CodeUri: functions/audit
      Role: !GetAtt AuditRole.Arn
      Timeout: 900
      MemorySize: 3008
      Environment: {Variables: {GOMEMLIMIT: 2400MiB}}
      EphemeralStorage: {Size: 3072} # a workbook is put together on disk
      Events:
        EveryMorning:
          Type: Schedule
          Properties: {Schedule: "cron(0 21 * * ? *)"} # 06:00 in Korea
        EveryMinute:
          Type: Schedule
          Properties: {Schedule: rate(1 minute), Input: '{"countSales": true}'}
        Stream:
          Type: DynamoDB
          Properties:
            Stream: !If [AdoptsTable, !Ref ExistingTableStreamArn, !GetAtt AttemptsTable.StreamArn]
            StartingPosition: TRIM_HORIZON
            BatchSize: 1
            MaximumRetryAttempts: 1
            MaximumRecordAgeInSeconds: 3600
            FilterCriteria:
              Filters:
                - Pattern: '{"dynamodb": {"NewImage": {"wake": {"S": ["audit"]}}}}'

  # ---- What is kept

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
    # A statement may have been filed with, and a closed merchant account's settlements cannot be read again.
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

  # The secrets outlive the stack, so that a new one can take their values over.
  ApiKeySecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: The API key of the shop's backend. During a rotation, two keys separated by a space
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  EventsSecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: Signs events. A receiver's secret is whsec_ followed by this value
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  GatewaySecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      Description: The gateways' keys, filled in after the first deployment
      # Never edit this line: a change would overwrite the keys of every stack.
      SecretString: '{"TOSS_CLIENT_KEY":"","TOSS_SECRET_KEY":"","NICEPAY_CLIENT_KEY":"","NICEPAY_SECRET_KEY":""}'

  ConsoleSecret:
    Type: AWS::SecretsManager::Secret
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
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

  # ---- Permissions. Nothing may delete from AttemptsTable, or scan it.

  # For functions that call a gateway, and keep what it says on its order.
  OrderAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
            Resource: !GetAtt FunctionLogs.Arn
          - Effect: Allow
            Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
            Resource: !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref GatewaySecret

  # For functions that record what a gateway said.
  LockAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:PutItem", "dynamodb:DeleteItem"]
            Resource: !GetAtt LocksTable.Arn

  # For functions that the shop calls.
  ApiKeyAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref ApiKeySecret

  # For functions that read events and post them.
  EventAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:Query"]
            Resource: !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref EventsSecret

  # For functions that answer people's questions about any order, and talk to the console's provider.
  StaffAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:Query"]
            Resource:
              - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
              - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Due", !Sub "${AttemptsTable.Arn}/index/Due"]
              - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/List", !Sub "${AttemptsTable.Arn}/index/List"]
              - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Cases", !Sub "${AttemptsTable.Arn}/index/Cases"]
              - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Search", !Sub "${AttemptsTable.Arn}/index/Search"]
          - Effect: Allow
            Action: ["dynamodb:BatchGetItem"]
            Resource: !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref ConsoleSecret

  # For functions that read statements, or sign links to them.
  StatementAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["s3:GetObject"]
            Resource: !Sub "${StatementsBucket.Arn}/*"
          # Without this, S3 answers "forbidden" for a file that is merely missing.
          - Effect: Allow
            Action: ["s3:ListBucket"]
            Resource: !GetAtt StatementsBucket.Arn

  # Used by Lambda itself, to follow the stream.
  StreamAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"]
            Resource: !If [AdoptsTable, !Ref ExistingTableStreamArn, !GetAtt AttemptsTable.StreamArn]
          - Effect: Allow
            Action: ["dynamodb:ListStreams"]
            Resource: "*"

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

  PrepareRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref ApiKeyAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]

  ConfirmRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref ApiKeyAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]

  OrdersRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref ApiKeyAccess
        - !Ref EventAccess
        - !Ref StaffAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: doctor
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource:
                  - !GetAtt LocksTable.Arn

  BillingRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref ApiKeyAccess
        - !Ref EventAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Due", !Sub "${AttemptsTable.Arn}/index/Due"]
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/List", !Sub "${AttemptsTable.Arn}/index/List"]
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Search", !Sub "${AttemptsTable.Arn}/index/Search"]
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource: !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]

  # It can read neither the API key nor the secret that signs events.
  ConsoleRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref StaffAccess
        - !Ref StatementAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]

  StatementsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref ApiKeyAccess
        - !Ref StatementAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: requests
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["logs:CreateLogStream", "logs:PutLogEvents"]
                Resource: !GetAtt FunctionLogs.Arn
              - Effect: Allow
                Action: ["dynamodb:GetItem", "dynamodb:PutItem"]
                Resource: !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
                Condition: {"ForAllValues:StringEquals": {"dynamodb:LeadingKeys": [STATEMENT]}}

  WebhookRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]

  ReconcileRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref EventAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Due", !Sub "${AttemptsTable.Arn}/index/Due"]
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/Cases", !Sub "${AttemptsTable.Arn}/index/Cases"]

  # This stands apart from its role, which the function needs before it has an ARN.
  ReconcileStartsItself:
    Type: AWS::IAM::RolePolicy
    Properties:
      RoleName: !Ref ReconcileRole
      PolicyName: backlog
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["lambda:InvokeFunction"]
            Resource: !GetAtt ReconcileFunction.Arn

  DispatchRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref LockAccess
        - !Ref EventAccess
        - !Ref StreamAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: renewals
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["lambda:InvokeFunction"]
                Resource: !GetAtt BillingFunction.Arn

  AuditRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
        - !Ref StatementAccess
        - !Ref StreamAccess
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}/index/List", !Sub "${AttemptsTable.Arn}/index/List"]
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource:
                  - !If [AdoptsTable, !Sub "arn:${AWS::Partition}:dynamodb:${AWS::Region}:${AWS::AccountId}:table/${ExistingTableName}", !GetAtt AttemptsTable.Arn]
              - Effect: Allow
                Action: ["s3:PutObject"]
                Resource: !Sub "${StatementsBucket.Arn}/*"

  # ---- Alarms. docs/operations.md has an entry for each.

  AlarmTopic:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties: {TopicArn: !Ref AlarmTopic, Protocol: email, Endpoint: !Ref AlarmEmail}

  OldestUnknownAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-OldestUnknownAlarm
      AlarmDescription: An outcome has been unknown for ten minutes. Run hanbeon list --status PROCESSING
      Namespace: hanbeon
      MetricName: OldestUnknownSeconds
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  ReconcileStoppedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-ReconcileStoppedAlarm
      AlarmDescription: Reconcile has not finished a run for five minutes, so nothing is being net-cancelled. Run hanbeon doctor
      Namespace: hanbeon
      MetricName: ReconcileRuns
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  OpenCasesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-OpenCasesAlarm
      AlarmDescription: Some order still needs a person. Run hanbeon cases
      Namespace: hanbeon
      MetricName: OpenCases
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  NewCaseAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-NewCaseAlarm
      AlarmDescription: A case has just opened. Run hanbeon cases
      Metrics:
        # The rise covers a function that died between opening a case and logging it.
        - {Id: result, Expression: "FILL(opened, 0) + IF(DIFF(orders) > 0, 1, 0)"}
        - Id: opened
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: CasesOpened, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 60
        - Id: orders
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: OpenCases, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Maximum
            Period: 60
      # A metric arrives late, and FILL shows 0 meanwhile, so the newest minute alone would never ring.
      EvaluationPeriods: 3
      DatapointsToAlarm: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  RefundRefusedAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-RefundRefusedAlarm
      AlarmDescription: A gateway refused a refund, so a buyer is still waiting for money. Search the log for refund.failed
      Namespace: hanbeon
      MetricName: RefundsRefused
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  RenewalsOverdueAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-RenewalsOverdueAlarm
      AlarmDescription: A renewal has been waiting for an hour, or billing has stopped running. Search the log for "renewals due"
      Namespace: hanbeon
      MetricName: OldestOverdueRenewalSeconds
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 900
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 3600
      TreatMissingData: breaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  RenewalsFailingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-RenewalsFailingAlarm
      AlarmDescription: Over half of the renewals fail at their first try, which points at us rather than at the cards. Run hanbeon doctor
      Metrics:
        - {Id: result, Expression: "IF(failed >= 10, failed / renewals, 0)"}
        - Id: failed
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: RenewalsFailed, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 3600
        - Id: renewals
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: Renewals, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.5
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  GatewayRefusedSetupAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-GatewayRefusedSetupAlarm
      AlarmDescription: A gateway refuses our keys or our address. Run hanbeon doctor
      Namespace: hanbeon
      MetricName: GatewayRefusedSetup
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  GatewayErrorRateAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-GatewayErrorRateAlarm
      AlarmDescription: Over a fifth of gateway calls get no usable answer. Run hanbeon doctor
      Metrics:
        - {Id: result, Expression: "IF(errors >= 5, errors / calls, 0)"}
        - Id: errors
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: GatewayErrors, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 300
        - Id: calls
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: GatewayCalls, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0.2
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  UndeliveredEventsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-UndeliveredEventsAlarm
      AlarmDescription: The shop has not accepted an event for fifteen minutes. Run hanbeon doctor
      Namespace: hanbeon
      MetricName: OldestUndeliveredSeconds
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 7200
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 900
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  AuditDifferencesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-AuditDifferencesAlarm
      AlarmDescription: A day's movements differ from a gateway's list. Run hanbeon audit
      Namespace: hanbeon
      MetricName: AuditDifferences
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  SettlementDifferencesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-SettlementDifferencesAlarm
      AlarmDescription: A gateway's settlement list has a new difference from the ledger. Run hanbeon statement
      Namespace: hanbeon
      MetricName: SettlementDifferences
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  AuditIncompleteAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-AuditIncompleteAlarm
      AlarmDescription: A gateway's list could not be read, so the day is unchecked. Run hanbeon audit --rerun
      Namespace: hanbeon
      MetricName: AuditsIncomplete
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Maximum
      Period: 3600
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  AuditMissingAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-AuditMissingAlarm
      AlarmDescription: No daily audit has finished for 26 hours. Run hanbeon audit
      Metrics:
        # An hour counts only if reconcile ran in it, so a new stack gets its first day.
        - {Id: result, Expression: "IF(runs > 0 AND FILL(audits, 0) < 1, 1, 0)"}
        - Id: audits
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: DailyAudits, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 3600
        - Id: runs
          ReturnData: false
          MetricStat:
            Metric: {Namespace: hanbeon, MetricName: ReconcileRuns, Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]}
            Stat: Sum
            Period: 3600
      EvaluationPeriods: 26
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  BrokenRecordAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-BrokenRecordAlarm
      AlarmDescription: A stored item cannot be read, or a change to it was refused. Search the log for BrokenRecords
      Namespace: hanbeon
      MetricName: BrokenRecords
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 60
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  InternalErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-InternalErrorsAlarm
      AlarmDescription: Requests or due work are failing. Search the functions' log for level ERROR
      Namespace: hanbeon
      MetricName: InternalErrors
      Dimensions: [{Name: Stack, Value: !Ref AWS::StackName}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  FunctionErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-FunctionErrorsAlarm
      AlarmDescription: A function crashed, timed out or could not start. Read the functions' log
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - Id: prepare
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref PrepareFunction}]}
            Stat: Sum
            Period: 300
        - Id: confirm
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ConfirmFunction}]}
            Stat: Sum
            Period: 300
        - Id: orders
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref OrdersFunction}]}
            Stat: Sum
            Period: 300
        - Id: statements
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref StatementsFunction}]}
            Stat: Sum
            Period: 300
        - Id: console
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ConsoleFunction}]}
            Stat: Sum
            Period: 300
        - Id: webhook
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref WebhookFunction}]}
            Stat: Sum
            Period: 300
        - Id: reconcile
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref ReconcileFunction}]}
            Stat: Sum
            Period: 300
        - Id: dispatch
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]}
            Stat: Sum
            Period: 300
        - Id: audit
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref AuditFunction}]}
            Stat: Sum
            Period: 300
        - Id: billing
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Errors, Dimensions: [{Name: FunctionName, Value: !Ref BillingFunction}]}
            Stat: Sum
            Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  FunctionThrottlesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-FunctionThrottlesAlarm
      AlarmDescription: Lambda is turning invocations away. Raise the quota of concurrent executions
      Metrics:
        - {Id: result, Expression: "SUM(METRICS())"}
        - Id: prepare
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref PrepareFunction}]}
            Stat: Sum
            Period: 300
        - Id: confirm
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ConfirmFunction}]}
            Stat: Sum
            Period: 300
        - Id: orders
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref OrdersFunction}]}
            Stat: Sum
            Period: 300
        - Id: statements
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref StatementsFunction}]}
            Stat: Sum
            Period: 300
        - Id: console
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ConsoleFunction}]}
            Stat: Sum
            Period: 300
        - Id: webhook
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref WebhookFunction}]}
            Stat: Sum
            Period: 300
        - Id: reconcile
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref ReconcileFunction}]}
            Stat: Sum
            Period: 300
        - Id: dispatch
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]}
            Stat: Sum
            Period: 300
        - Id: audit
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref AuditFunction}]}
            Stat: Sum
            Period: 300
        - Id: billing
          ReturnData: false
          MetricStat:
            Metric: {Namespace: AWS/Lambda, MetricName: Throttles, Dimensions: [{Name: FunctionName, Value: !Ref BillingFunction}]}
            Stat: Sum
            Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  ApiErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-ApiErrorsAlarm
      AlarmDescription: The API answered 5xx at least five times in five minutes. Read the access log
      Namespace: AWS/ApiGateway
      MetricName: 5xx
      Dimensions: [{Name: ApiId, Value: !Ref Api}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 4
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  StreamBehindAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-StreamBehindAlarm
      AlarmDescription: Dispatch is over five minutes behind the table's stream. Run hanbeon doctor
      Namespace: AWS/Lambda
      MetricName: IteratorAge
      Dimensions: [{Name: FunctionName, Value: !Ref DispatchFunction}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 300000
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]
      OKActions: [!Ref AlarmTopic]

  Dashboard:
    Type: AWS::CloudWatch::Dashboard
    Properties:
      DashboardName: !Sub ${AWS::StackName}-${AWS::Region}
      DashboardBody: !Sub |
          {"widgets": [
            {"type": "metric", "width": 8, "height": 6, "properties": {"title": "Unknown outcomes and open cases", "region": "${AWS::Region}", "stat": "Maximum", "period": 300, "metrics": [
              ["hanbeon", "UnknownOutcomes", "Stack", "${AWS::StackName}"],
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

Outputs:
  ApiUrl:
    Description: HANBEON_URL for the command line, and the base of every route
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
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
  ConsoleSecretArn:
    Value: !Ref ConsoleSecret
  AttemptsTableName:
    Description: The table that holds the payment records
    Value: !If [AdoptsTable, !Ref ExistingTableName, !Ref AttemptsTable]
  StatementsBucketName:
    Description: The bucket that holds the monthly statements
    Value: !Ref StatementsBucket
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  FunctionLogGroup:
    Value: !Ref FunctionLogs
  AccessLogGroup:
    Value: !Ref AccessLogs

AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: hanbeon, a payment backend that moves money exactly once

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
    Description: The API's address as buyers reach it, if that is through a proxy or a base path
    AllowedPattern: ^(https://\S+)?$
  AlarmEmail:
    Type: String
    Default: ""
    Description: Who is told of alarms. If empty, subscribe to the alarm topic yourself
  RequestsPerSecond:
    Type: Number
    Default: 200
    MinValue: 1
    Description: Each route answers 429 above this rate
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

Conditions:
  InVpc: !Not [!Equals [!Join ["", !Ref SubnetIds], ""]]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: provided.al2023
    Handler: bootstrap
    Architectures: [arm64]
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
        ATTEMPTS_TABLE: !Ref AttemptsTable
        LOCKS_TABLE: !Ref LocksTable
        ORDER_PREFIX: !Ref OrderPrefix
        RECOVERY_POLICY: !Ref RecoveryPolicy
        PUBLIC_URL: !Ref PublicUrl
        EVENTS_URL: !Ref EventsUrl
        GATEWAY_TIMEOUT: 30s
        LOCK_LEASE: 40s
        STUCK_AFTER: 2m
        WATCH_FOR: 1h
        API_KEY_SECRET_ID: !Ref ApiKeySecret
        GATEWAY_SECRET_ID: !Ref GatewaySecret
        EVENTS_SECRET_ID: !Ref EventsSecret
        # Empty means "not set". `sam local` can only override what is listed here.
        AWS_ENDPOINT_URL_DYNAMODB: ""
        API_KEY: ""
        TOSS_API_URL: ""
        TOSS_CLIENT_KEY: ""
        TOSS_SECRET_KEY: ""
        NICEPAY_API_URL: ""
        NICEPAY_CLIENT_KEY: ""
        NICEPAY_SECRET_KEY: ""

Resources:
  # ---- The API and its functions

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      CorsConfiguration:
        AllowOrigins: !Split [",", !Ref AllowedOrigins]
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
          {"requestId":"$context.requestId","time":"$context.requestTime","route":"$context.routeKey","status":"$context.status","ms":"$context.responseLatency","error":"$context.integrationErrorMessage"}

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
      MemorySize: 512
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
      Events:
        Stream:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt AttemptsTable.StreamArn
            StartingPosition: TRIM_HORIZON
            BatchSize: 50
            ParallelizationFactor: 10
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
      MemorySize: 1024
      Events:
        EveryMorning:
          Type: Schedule
          Properties: {Schedule: "cron(0 21 * * ? *)"} # 06:00 in Korea
        Stream:
          Type: DynamoDB
          Properties:
            Stream: !GetAtt AttemptsTable.StreamArn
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

  LocksTable:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: Delete
    UpdateReplacePolicy: Delete
    Properties:
      BillingMode: PAY_PER_REQUEST
      TimeToLiveSpecification: {AttributeName: tidyAt, Enabled: true}
      AttributeDefinitions: [{AttributeName: pk, AttributeType: S}]
      KeySchema: [{AttributeName: pk, KeyType: HASH}]

  ApiKeySecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The API key of the shop's backend. During a rotation, two keys separated by a space
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  EventsSecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: Signs events. A receiver's secret is whsec_ followed by this value
      GenerateSecretString: {PasswordLength: 48, ExcludePunctuation: true}

  GatewaySecret:
    Type: AWS::SecretsManager::Secret
    Properties:
      Description: The gateways' keys, filled in after the first deployment
      # Never edit this line: a change would overwrite the keys of every stack.
      SecretString: '{"TOSS_CLIENT_KEY":"","TOSS_SECRET_KEY":"","NICEPAY_CLIENT_KEY":"","NICEPAY_SECRET_KEY":""}'

  FunctionLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  AccessLogs:
    Type: AWS::Logs::LogGroup
    Properties: {RetentionInDays: !Ref LogRetentionDays}

  # ---- Permissions. Nothing may delete from AttemptsTable, or scan it.

  # Every function logs, reads and writes orders, and needs the gateways' keys.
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
            Resource: !GetAtt AttemptsTable.Arn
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
            Resource: !GetAtt AttemptsTable.Arn
          - Effect: Allow
            Action: ["secretsmanager:GetSecretValue"]
            Resource: !Ref EventsSecret

  # Used by Lambda itself, to follow the stream.
  StreamAccess:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: ["dynamodb:DescribeStream", "dynamodb:GetRecords", "dynamodb:GetShardIterator"]
            Resource: !GetAtt AttemptsTable.StreamArn
          - Effect: Allow
            Action: ["dynamodb:ListStreams"]
            Resource: "*"

  # Used by Lambda itself, to join the subnets.
  VpcAccess:
    Type: AWS::IAM::ManagedPolicy
    Condition: InVpc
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
        - !If [InVpc, !Ref VpcAccess, !Ref AWS::NoValue]
      Policies:
        - PolicyName: lists
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: ["dynamodb:Query"]
                Resource:
                  - !Sub ${AttemptsTable.Arn}/index/Due
                  - !Sub ${AttemptsTable.Arn}/index/List
                  - !Sub ${AttemptsTable.Arn}/index/Cases
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource:
                  - !GetAtt AttemptsTable.Arn
              - Effect: Allow
                Action: ["dynamodb:GetItem"]
                Resource:
                  - !GetAtt LocksTable.Arn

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
                  - !Sub ${AttemptsTable.Arn}/index/Due
                  - !Sub ${AttemptsTable.Arn}/index/Cases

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

  AuditRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Principal: {Service: lambda.amazonaws.com}, Action: "sts:AssumeRole"}]
      ManagedPolicyArns:
        - !Ref OrderAccess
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
                  - !Sub ${AttemptsTable.Arn}/index/List
              - Effect: Allow
                Action: ["dynamodb:BatchGetItem"]
                Resource:
                  - !GetAtt AttemptsTable.Arn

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

  OpenCasesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmName: !Sub ${AWS::StackName}-OpenCasesAlarm
      AlarmDescription: An order needs a person. Run hanbeon cases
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
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching
      AlarmActions: [!Ref AlarmTopic]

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
  AlarmTopicArn:
    Value: !Ref AlarmTopic
  FunctionLogGroup:
    Value: !Ref FunctionLogs

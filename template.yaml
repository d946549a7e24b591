AWSTemplateFormatVersion: "2010-09-09"
Transform: AWS::Serverless-2016-10-31
Description: pagewatch, a web page change monitor

Parameters:
  ApiKeyHashes:
    Type: String
    Description: The SHA-256 of each valid API key, separated by commas. `pagewatch keygen` prints a key and its hash.
    AllowedPattern: "[0-9a-f]{64}([ ,]+[0-9a-f]{64})*"
    ConstraintDescription: must be hashes as `pagewatch keygen` prints them, not keys
  AllowNetworks:
    Type: String
    Default: ""
    Description: CIDR ranges that pages and webhooks may be in although they are not public, separated by commas.
    AllowedPattern: "[0-9a-fA-F.:/, ]*"
    ConstraintDescription: must be CIDR ranges, as in 10.0.0.0/8,fd00::/8
  ModelProvider:
    Type: String
    Default: ""
    Description: Where goals are judged and prompts are run. Empty for no model.
    AllowedValues: ["", bedrock, openai]
  ModelId:
    Type: String
    Default: ""
    Description: The model's name or, on Bedrock, a model or inference profile id.
  ModelUrl:
    Type: String
    Default: ""
    Description: The base URL of an OpenAI-compatible API.
  ModelKeySecretArn:
    Type: String
    Default: ""
    Description: The Secrets Manager secret that holds that API's key.
    AllowedPattern: "(arn:[a-z-]+:secretsmanager:.+-[A-Za-z0-9]{6})?"
    ConstraintDescription: must be a secret's whole ARN
  ModelTimeout:
    Type: Number
    Default: 15
    Description: Seconds that one call to the model may take. An API request stops after 22 s, a scheduled check after 45 s.
    MinValue: 1
    MaxValue: 40
  ChannelsSecretArn:
    Type: String
    Default: ""
    Description: The Secrets Manager secret that holds the channels file.
    AllowedPattern: "(arn:[a-z-]+:secretsmanager:.+-[A-Za-z0-9]{6})?"
    ConstraintDescription: must be a secret's whole ARN
  ProxiesSecretArn:
    Type: String
    Default: ""
    Description: The Secrets Manager secret that holds the proxies file.
    AllowedPattern: "(arn:[a-z-]+:secretsmanager:.+-[A-Za-z0-9]{6})?"
    ConstraintDescription: must be a secret's whole ARN
  MailFrom:
    Type: String
    Default: ""
    Description: The address that e-mail alerts come from, verified in SES in this region. Empty for no e-mail.
    AllowedPattern: "([A-Za-z0-9_+'=&#$~^-]+([.][A-Za-z0-9_+'=&#$~^-]+)*@([a-z0-9]([a-z0-9-]*[a-z0-9])?[.])+[a-z][a-z0-9-]*[a-z0-9])?"
    ConstraintDescription: must be one e-mail address, with no name and with its domain in lower case
  MailDomains:
    Type: String
    Default: ""
    Description: The only domains that e-mail may go to, separated by commas. Empty for any.
    AllowedPattern: "(([*][.])?([A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?[.])+[A-Za-z][A-Za-z0-9-]*[A-Za-z0-9]([ ,]+|$))*"
    ConstraintDescription: must be domains, as in example.org,*.example.org
  PublicUrl:
    Type: String
    Default: ""
    Description: The dashboard's address, which alerts link to. Empty for the stack's own API address.
    AllowedPattern: '(https?://\S+)?'
    ConstraintDescription: must start with https:// or http://
  HostRate:
    Type: Number
    Default: 2
    Description: The most scheduled checks that one host gets in a second.
    MinValue: 0.01
  Renderer:
    Type: String
    Default: "true"
    Description: Whether to deploy the browser, which pages that JavaScript builds need.
    AllowedValues: ["true", "false"]
  AlarmEmail:
    Type: String
    Default: ""
    Description: Where alarms are sent.
    AllowedPattern: '([^@\s]+@[^@\s]+)?'
    ConstraintDescription: must be one e-mail address
  CheckerConcurrency:
    Type: Number
    # A new account runs 10 functions at once. The tick takes 1, and rendered checks take 2 checkers and 2 renderers,
    # so this default leaves 2 for the API and the notifier.
    Default: 3
    Description: Checkers that may run plain checks at once. Allow one for each 500 checks a minute.
    AllowedValues: [2, 3, 5, 10, 20, 50, 100, 500]
  ApiRequestsPerSecond:
    Type: Number
    Default: 50
    Description: For each route. Past it, the API answers 429.
    MinValue: 1
  LogRetentionDays:
    Type: Number
    Default: 30
    Description: For how many days the functions' log is kept.
    AllowedValues: [1, 3, 7, 14, 30, 60, 90, 180, 365]

Rules:
  ModelIsNamed:
    Assertions:
      - AssertDescription: Give both ModelProvider and ModelId, or neither.
        Assert: !Or
          - !And [!Equals [!Ref ModelProvider, ""], !Equals [!Ref ModelId, ""]]
          - !And [!Not [!Equals [!Ref ModelProvider, ""]], !Not [!Equals [!Ref ModelId, ""]]]
      - AssertDescription: ModelProvider openai needs ModelUrl. Without it, leave out ModelUrl and ModelKeySecretArn.
        Assert: !Or
          - !And [!Equals [!Ref ModelProvider, openai], !Not [!Equals [!Ref ModelUrl, ""]]]
          - !And
            - !Not [!Equals [!Ref ModelProvider, openai]]
            - !Equals [!Ref ModelUrl, ""]
            - !Equals [!Ref ModelKeySecretArn, ""]

Mappings:
  Concurrency: # A parameter's value is text, which AWS accepts as a MaximumConcurrency and emulators do not.
    AsNumber: {"2": 2, "3": 3, "5": 5, "10": 10, "20": 20, "50": 50, "100": 100, "500": 500}

Conditions:
  UsesBedrock: !Equals [!Ref ModelProvider, bedrock]
  HasModelKey: !Not [!Equals [!Ref ModelKeySecretArn, ""]]
  HasChannels: !Not [!Equals [!Ref ChannelsSecretArn, ""]]
  HasProxies: !Not [!Equals [!Ref ProxiesSecretArn, ""]]
  HasMail: !Not [!Equals [!Ref MailFrom, ""]]
  HasPublicUrl: !Not [!Equals [!Ref PublicUrl, ""]]
  HasRenderer: !Equals [!Ref Renderer, "true"]
  HasAlarmEmail: !Not [!Equals [!Ref AlarmEmail, ""]]

Globals:
  Function:
    Runtime: python3.13
    Handler: app.handler
    MemorySize: 1024
    Timeout: 29
    LoggingConfig:
      LogGroup: !Ref Logs
      LogFormat: JSON
    Environment:
      Variables:
        POWERTOOLS_SERVICE_NAME: pagewatch
        POWERTOOLS_METRICS_NAMESPACE: !Sub pagewatch/${AWS::StackName}
        PAGEWATCH_ALLOW_NETWORKS: !Ref AllowNetworks
        PAGEWATCH_MODEL_PROVIDER: !Ref ModelProvider
        PAGEWATCH_MODEL: !Ref ModelId
        PAGEWATCH_MODEL_URL: !Ref ModelUrl
        PAGEWATCH_MODEL_KEY_SECRET: !Ref ModelKeySecretArn
        PAGEWATCH_MODEL_TIMEOUT: !Ref ModelTimeout
        PAGEWATCH_PROXIES_SECRET: !Ref ProxiesSecretArn
        PAGEWATCH_HOST_RATE: !Ref HostRate

Resources:
  # Functions

  CoreLayer:
    Type: AWS::Serverless::LayerVersion
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: arm64
    Properties:
      LayerName: !Sub ${AWS::StackName}-core
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [arm64]
      RetentionPolicy: Delete

  RendererLayer:
    Type: AWS::Serverless::LayerVersion
    Condition: HasRenderer
    Metadata:
      BuildMethod: makefile
      BuildArchitecture: x86_64
    Properties:
      LayerName: !Sub ${AWS::StackName}-renderer
      ContentUri: layers/core
      CompatibleRuntimes: [python3.13]
      CompatibleArchitectures: [x86_64]
      RetentionPolicy: Delete

  Api:
    Type: AWS::Serverless::HttpApi
    Properties:
      DefaultRouteSettings:
        ThrottlingRateLimit: !Ref ApiRequestsPerSecond
        ThrottlingBurstLimit: !Ref ApiRequestsPerSecond

  DiffFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/diff
      Architectures: [arm64]
      Layers: [!Ref CoreLayer]
      Role: !GetAtt DiffRole.Arn
      Environment:
        Variables:
          PAGEWATCH_API_KEY_HASHES: !Ref ApiKeyHashes
          PAGEWATCH_RENDERER_FUNCTION: !If [HasRenderer, !Ref RendererFunction, ""]
      Events:
        Diff: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/change-tracking/diff}}
        Scrape: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/scrape}}

  JobsFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/jobs
      Architectures: [arm64]
      Layers: [!Ref CoreLayer]
      Role: !GetAtt JobsRole.Arn
      Environment:
        Variables:
          PAGEWATCH_API_KEY_HASHES: !Ref ApiKeyHashes
          PAGEWATCH_RENDERER_FUNCTION: !If [HasRenderer, !Ref RendererFunction, ""]
          PAGEWATCH_TABLE: !Ref Table
          PAGEWATCH_BUCKET: !Ref Bucket
          PAGEWATCH_QUEUE_URL: !Ref Checks
          PAGEWATCH_RENDER_QUEUE_URL: !If [HasRenderer, !Ref RenderedChecks, ""]
          PAGEWATCH_TOPIC_ARN: !Ref Deliveries
          PAGEWATCH_CHANNELS_SECRET: !Ref ChannelsSecretArn
          PAGEWATCH_MAIL_FROM: !Ref MailFrom
          PAGEWATCH_MAIL_DOMAINS: !Ref MailDomains
          PAGEWATCH_PUBLIC_URL: !Ref PublicUrl # Referring to the API here would make a cycle.
      Events:
        Watch: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/watch}}
        Backup: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/backup}}
        Restore: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: /v1/restore}}
        Health: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /health}}
        OpenApi: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /openapi.json}}
        Feed: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /feed.atom}}
        Shared: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/shared/{job_id}/{event_id}/{token}"}}
        AskToUnsubscribe: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/unsubscribe/{name}"}}
        Unsubscribe: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: "/unsubscribe/{name}"}}
        Dashboard: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: /}}
        Static: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: GET, Path: "/static/{name}"}}
        DashboardAction: {Type: HttpApi, Properties: {ApiId: !Ref Api, Method: POST, Path: "/v1/dashboard/{action}"}}

  CheckerFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/checker
      Architectures: [arm64]
      Layers: [!Ref CoreLayer]
      Role: !GetAtt CheckerRole.Arn
      Timeout: 150
      Environment:
        Variables:
          CHECKER_CONCURRENCY: !Ref CheckerConcurrency
          MALLOC_ARENA_MAX: "1" # Without this, each group of threads would keep the memory of its largest page.
          PAGEWATCH_TABLE: !Ref Table
          PAGEWATCH_BUCKET: !Ref Bucket
          PAGEWATCH_QUEUE_URL: !Ref Checks
          PAGEWATCH_RENDER_QUEUE_URL: !If [HasRenderer, !Ref RenderedChecks, ""]
          PAGEWATCH_TOPIC_ARN: !Ref Deliveries
          PAGEWATCH_RENDERER_FUNCTION: !If [HasRenderer, !Ref RendererFunction, ""]
          PAGEWATCH_PUBLIC_URL:
            !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"]
      EventInvokeConfig: # A failed tick is not worth repeating: the next one is a minute away.
        MaximumEventAgeInSeconds: 60
        MaximumRetryAttempts: 0
      Events:
        Tick:
          Type: ScheduleV2
          Properties:
            Name: !Sub ${AWS::StackName}-tick
            ScheduleExpression: rate(1 minute)
            RetryPolicy: {MaximumEventAgeInSeconds: 60, MaximumRetryAttempts: 2}
        Queue:
          Type: SQS
          Properties:
            Queue: !GetAtt Checks.Arn
            BatchSize: 1 # A message holds up to 500 checks.
            FunctionResponseTypes: [ReportBatchItemFailures]
            ScalingConfig: # Reserved concurrency would fail to deploy in a new account.
              MaximumConcurrency: !FindInMap [Concurrency, AsNumber, !Ref CheckerConcurrency]

  # This is not among the checker's Events, because an event cannot have a condition.
  RenderedChecksTrigger:
    Type: AWS::Lambda::EventSourceMapping
    Condition: HasRenderer
    Properties:
      FunctionName: !Ref CheckerFunction
      EventSourceArn: !GetAtt RenderedChecks.Arn
      BatchSize: 1
      FunctionResponseTypes: [ReportBatchItemFailures]
      ScalingConfig: {MaximumConcurrency: 2} # Each of these checkers calls one renderer at a time.

  # Chromium has no sandbox on Lambda, so this function is told of no data or secret, and may only write logs.
  RendererFunction:
    Type: AWS::Serverless::Function
    Condition: HasRenderer
    Properties:
      CodeUri: functions/renderer
      Architectures: [x86_64]
      Layers: [!Ref RendererLayer]
      Role: !GetAtt RendererRole.Arn
      MemorySize: 2048
      Timeout: 60
      Environment:
        Variables:
          PAGEWATCH_MODEL_PROVIDER: ""
          PAGEWATCH_MODEL: ""
          PAGEWATCH_MODEL_URL: ""
          PAGEWATCH_MODEL_KEY_SECRET: ""
          PAGEWATCH_PROXIES_SECRET: ""

  NotifierFunction:
    Type: AWS::Serverless::Function
    Properties:
      CodeUri: functions/notifier
      Architectures: [arm64]
      Layers: [!Ref CoreLayer]
      Role: !GetAtt NotifierRole.Arn
      MemorySize: 512
      Timeout: 120
      Environment:
        Variables:
          PAGEWATCH_MODEL_PROVIDER: ""
          PAGEWATCH_MODEL: ""
          PAGEWATCH_MODEL_URL: ""
          PAGEWATCH_MODEL_KEY_SECRET: ""
          PAGEWATCH_TABLE: !Ref Table
          PAGEWATCH_BUCKET: !Ref Bucket
          PAGEWATCH_QUEUE_URL: !Ref Checks
          PAGEWATCH_RENDER_QUEUE_URL: !If [HasRenderer, !Ref RenderedChecks, ""]
          PAGEWATCH_TOPIC_ARN: !Ref Deliveries
          PAGEWATCH_CHANNELS_SECRET: !Ref ChannelsSecretArn
          PAGEWATCH_MAIL_FROM: !Ref MailFrom
          PAGEWATCH_MAIL_DOMAINS: !Ref MailDomains
          PAGEWATCH_PUBLIC_URL:
            !If [HasPublicUrl, !Ref PublicUrl, !Sub "https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}"]
      EventInvokeConfig: # The tick publishes again whatever is overdue, so copies must not pile up here.
        MaximumEventAgeInSeconds: 60
        MaximumRetryAttempts: 0
        DestinationConfig:
          OnFailure: {Type: SQS, Destination: !GetAtt DeadLetters.Arn}
      Events:
        Delivery:
          Type: SNS
          Properties:
            Topic: !Ref Deliveries

  # Data. pagewatch removes what has expired itself, because no rule by age knows a baseline that is still in use.
  # The table and the bucket outlive the stack, unless its first deploy fails and is rolled back.

  Table:
    Type: AWS::DynamoDB::Table
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BillingMode: PAY_PER_REQUEST
      PointInTimeRecoverySpecification: {PointInTimeRecoveryEnabled: true}
      AttributeDefinitions: # store/items.py says what each holds.
        - {AttributeName: pk, AttributeType: S}
        - {AttributeName: sk, AttributeType: S}
        - {AttributeName: dpk, AttributeType: S}
        - {AttributeName: dsk, AttributeType: S}
        - {AttributeName: lpk, AttributeType: S}
        - {AttributeName: lsk, AttributeType: S}
      KeySchema: [{AttributeName: pk, KeyType: HASH}, {AttributeName: sk, KeyType: RANGE}]
      GlobalSecondaryIndexes:
        - IndexName: due
          KeySchema: [{AttributeName: dpk, KeyType: HASH}, {AttributeName: dsk, KeyType: RANGE}]
          Projection: {ProjectionType: KEYS_ONLY}
        - IndexName: listing
          KeySchema: [{AttributeName: lpk, KeyType: HASH}, {AttributeName: lsk, KeyType: RANGE}]
          Projection: {ProjectionType: INCLUDE, NonKeyAttributes: [labels]}

  Bucket:
    Type: AWS::S3::Bucket
    DeletionPolicy: RetainExceptOnCreate
    UpdateReplacePolicy: Retain
    Properties:
      BucketEncryption:
        ServerSideEncryptionConfiguration:
          - ServerSideEncryptionByDefault: {SSEAlgorithm: AES256}
      OwnershipControls:
        Rules: [{ObjectOwnership: BucketOwnerEnforced}]
      PublicAccessBlockConfiguration:
        BlockPublicAcls: true
        BlockPublicPolicy: true
        IgnorePublicAcls: true
        RestrictPublicBuckets: true

  BucketPolicy:
    Type: AWS::S3::BucketPolicy
    Properties:
      Bucket: !Ref Bucket
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Deny
            Principal: "*"
            Action: s3:*
            Resource: [!GetAtt Bucket.Arn, !Sub "${Bucket.Arn}/*"]
            Condition: {Bool: {aws:SecureTransport: "false"}}

  # Messages. They only point at rows in the table, so losing one loses no work.

  Checks:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 900 # AWS advises six times the checker's timeout.
      MessageRetentionPeriod: 3600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 3}

  RenderedChecks: # Checks that need the browser wait here, so that they never hold up the others.
    Type: AWS::SQS::Queue
    Condition: HasRenderer
    Properties:
      SqsManagedSseEnabled: true
      VisibilityTimeout: 900
      MessageRetentionPeriod: 3600
      RedrivePolicy: {deadLetterTargetArn: !GetAtt DeadLetters.Arn, maxReceiveCount: 3}

  Deliveries:
    Type: AWS::SNS::Topic

  DeadLetters:
    Type: AWS::SQS::Queue
    Properties:
      SqsManagedSseEnabled: true
      MessageRetentionPeriod: 1209600

  Logs:
    Type: AWS::Logs::LogGroup
    Properties:
      RetentionInDays: !Ref LogRetentionDays

  # Roles. They are written out because those that SAM makes may use every log group and queue in the account.

  DiffRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !Ref WriteLogs
        - !If [HasRenderer, !Ref CallRenderer, !Ref AWS::NoValue]
        - !If [HasProxies, !Ref ReadProxies, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]

  JobsRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !Ref WriteLogs
        - !Ref UseData
        - !If [HasRenderer, !Ref CallRenderer, !Ref AWS::NoValue]
        - !If [HasProxies, !Ref ReadProxies, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
        - !If [HasChannels, !Ref ReadChannels, !Ref AWS::NoValue]
      Policies:
        - PolicyName: FindRowsForABackup
          PolicyDocument:
            Version: "2012-10-17"
            Statement: [{Effect: Allow, Action: dynamodb:Scan, Resource: !GetAtt Table.Arn}]

  CheckerRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !Ref WriteLogs
        - !Ref UseData
        - !If [HasRenderer, !Ref CallRenderer, !Ref AWS::NoValue]
        - !If [HasProxies, !Ref ReadProxies, !Ref AWS::NoValue]
        - !If [UsesBedrock, !Ref CallBedrock, !Ref AWS::NoValue]
        - !If [HasModelKey, !Ref ReadModelKey, !Ref AWS::NoValue]
      Policies:
        - PolicyName: ReceiveChecks
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - Effect: Allow
                Action: [sqs:ReceiveMessage, sqs:DeleteMessage, sqs:GetQueueAttributes]
                Resource: [!GetAtt Checks.Arn, !If [HasRenderer, !GetAtt RenderedChecks.Arn, !Ref AWS::NoValue]]

  NotifierRole:
    Type: AWS::IAM::Role
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns:
        - !Ref WriteLogs
        - !Ref UseData
        - !If [HasProxies, !Ref ReadProxies, !Ref AWS::NoValue]
        - !If [HasChannels, !Ref ReadChannels, !Ref AWS::NoValue]
        - !If [HasMail, !Ref SendMail, !Ref AWS::NoValue]
      Policies:
        - PolicyName: ReportFailures
          PolicyDocument:
            Version: "2012-10-17"
            Statement:
              - {Effect: Allow, Action: sqs:SendMessage, Resource: !GetAtt DeadLetters.Arn}

  RendererRole:
    Type: AWS::IAM::Role
    Condition: HasRenderer
    Properties:
      AssumeRolePolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: sts:AssumeRole, Principal: {Service: lambda.amazonaws.com}}]
      ManagedPolicyArns: [!Ref WriteLogs]

  WriteLogs:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - {Effect: Allow, Action: [logs:CreateLogStream, logs:PutLogEvents], Resource: !GetAtt Logs.Arn}

  UseData:
    Type: AWS::IAM::ManagedPolicy
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow # A transaction needs only the permissions of its parts.
            Action: [dynamodb:GetItem, dynamodb:BatchGetItem, dynamodb:Query, dynamodb:PutItem, dynamodb:DeleteItem]
            Resource: !GetAtt Table.Arn
          - {Effect: Allow, Action: dynamodb:Query, Resource: !Sub "${Table.Arn}/index/*"}
          - {Effect: Allow, Action: [s3:GetObject, s3:PutObject, s3:DeleteObject], Resource: !Sub "${Bucket.Arn}/*"}
          - {Effect: Allow, Action: s3:ListBucket, Resource: !GetAtt Bucket.Arn}
          - Effect: Allow
            Action: sqs:SendMessage
            Resource: [!GetAtt Checks.Arn, !If [HasRenderer, !GetAtt RenderedChecks.Arn, !Ref AWS::NoValue]]
          - {Effect: Allow, Action: sns:Publish*, Resource: !Ref Deliveries}

  CallRenderer:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasRenderer
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: lambda:InvokeFunction, Resource: !GetAtt RendererFunction.Arn}]

  CallBedrock:
    Type: AWS::IAM::ManagedPolicy
    Condition: UsesBedrock
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: bedrock:InvokeModel
            Resource: # A profile passes the call to a model in any of several regions.
              - !Sub arn:${AWS::Partition}:bedrock:*::foundation-model/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:application-inference-profile/*
              - !Sub arn:${AWS::Partition}:bedrock:${AWS::Region}:${AWS::AccountId}:project/*

  ReadModelKey:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasModelKey
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ModelKeySecretArn}]

  ReadChannels:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasChannels
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ChannelsSecretArn}]

  SendMail:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasMail
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement:
          - Effect: Allow
            Action: [ses:SendEmail, ses:SendRawEmail]
            Resource: "*" # The sender may be verified as an address or as a domain, so the condition sets the limit.
            # SES gives this key with every send. Emulators give none.
            Condition: {StringEqualsIfExists: {ses:FromAddress: !Ref MailFrom}}

  ReadProxies:
    Type: AWS::IAM::ManagedPolicy
    Condition: HasProxies
    Properties:
      PolicyDocument:
        Version: "2012-10-17"
        Statement: [{Effect: Allow, Action: secretsmanager:GetSecretValue, Resource: !Ref ProxiesSecretArn}]

  # Alarms. docs/deploy.md says what to do for each.

  Alarms:
    Type: AWS::SNS::Topic

  AlarmSubscription:
    Type: AWS::SNS::Subscription
    Condition: HasAlarmEmail
    Properties:
      TopicArn: !Ref Alarms
      Protocol: email
      Endpoint: !Ref AlarmEmail

  LagAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A check or a delivery is more than ten minutes late.
      AlarmActions: [!Ref Alarms]
      Namespace: !Sub pagewatch/${AWS::StackName}
      MetricName: LagSeconds
      Dimensions: [{Name: service, Value: pagewatch}]
      Statistic: Minimum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 600
      TreatMissingData: notBreaching

  MissingTickAlarm:
    Type: AWS::CloudWatch::Alarm
    DependsOn: CheckerFunction
    Properties:
      AlarmDescription: No tick has finished for ten minutes, so nothing is being checked or retried.
      AlarmActions: [!Ref Alarms]
      Namespace: !Sub pagewatch/${AWS::StackName}
      MetricName: LagSeconds
      Dimensions: [{Name: service, Value: pagewatch}]
      Statistic: SampleCount
      Period: 300
      EvaluationPeriods: 2
      ComparisonOperator: LessThanThreshold
      Threshold: 1
      TreatMissingData: breaching

  DeadLettersAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The checker or the notifier could not finish a message.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/SQS
      MetricName: ApproximateNumberOfMessagesVisible
      Dimensions: [{Name: QueueName, Value: !GetAtt DeadLetters.QueueName}]
      Statistic: Maximum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  ExhaustedDeliveriesAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: An alert could not be delivered in three days, and is kept until its target works again.
      AlarmActions: [!Ref Alarms]
      Namespace: !Sub pagewatch/${AWS::StackName}
      MetricName: ExhaustedDeliveries
      Dimensions: [{Name: service, Value: pagewatch}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  # Lambda counts no error where a function caught it, to answer 500 or to go on with its other checks.
  LoggedErrors:
    Type: AWS::Logs::MetricFilter
    Properties:
      LogGroupName: !Ref Logs
      FilterPattern: '{ $.level = "ERROR" }'
      MetricTransformations:
        - {MetricNamespace: !Sub "pagewatch/${AWS::StackName}", MetricName: LoggedErrors, MetricValue: "1"}

  LoggedErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: A function logged an error of its own. A site or webhook that fails is not one.
      AlarmActions: [!Ref Alarms]
      Namespace: !Sub pagewatch/${AWS::StackName}
      MetricName: LoggedErrors
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  DiffErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The diff function crashed, timed out or ran out of memory.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref DiffFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  JobsErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The jobs function crashed, timed out or ran out of memory.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref JobsFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  CheckerErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The checker function crashed, timed out or ran out of memory.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref CheckerFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  NotifierErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Properties:
      AlarmDescription: The notifier function crashed, timed out or ran out of memory.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref NotifierFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

  RendererErrorsAlarm:
    Type: AWS::CloudWatch::Alarm
    Condition: HasRenderer
    Properties:
      AlarmDescription: The renderer function could not start its browser, crashed, timed out or ran out of memory.
      AlarmActions: [!Ref Alarms]
      Namespace: AWS/Lambda
      MetricName: Errors
      Dimensions: [{Name: FunctionName, Value: !Ref RendererFunction}]
      Statistic: Sum
      Period: 300
      EvaluationPeriods: 1
      ComparisonOperator: GreaterThanThreshold
      Threshold: 0
      TreatMissingData: notBreaching

Outputs:
  ApiUrl:
    Description: The API and the dashboard. Clients take it as PAGEWATCH_URL.
    Value: !Sub https://${Api}.execute-api.${AWS::Region}.${AWS::URLSuffix}
  TableName:
    Description: Jobs, history and deliveries. Kept when the stack is deleted.
    Value: !Ref Table
  BucketName:
    Description: Snapshots. Kept when the stack is deleted.
    Value: !Ref Bucket
  QueueUrl:
    Description: Checks that wait for a checker.
    Value: !Ref Checks
  RenderQueueUrl:
    Condition: HasRenderer
    Description: Checks that wait for a browser.
    Value: !Ref RenderedChecks
  TopicArn:
    Description: Deliveries on their way to the notifier.
    Value: !Ref Deliveries
  LogGroup:
    Description: Every function's log.
    Value: !Ref Logs
  DeadLettersUrl:
    Description: Messages that the checker or the notifier could not finish.
    Value: !Ref DeadLetters
  AlarmTopicArn:
    Description: Subscribe to it to be told of alarms.
    Value: !Ref Alarms

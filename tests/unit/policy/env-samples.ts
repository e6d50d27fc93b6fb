import { createHash } from 'node:crypto'
import { noise } from './secret-samples.ts'

const hex = (length, seed) => createHash('sha512').update(seed).digest('hex').slice(0, length)
const uuid = (seed) => hex(32, seed).replace(/(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-')

/** Lines in the shapes that frameworks' templates show. Each % is a made-up value that must not leave. */
export const ENV_SAMPLES = [
  // Laravel and Symfony
  ['APP_KEY=base64:%=', noise(43, 'laravel')],
  ['DB_PASSWORD=%', 'sunflower'],
  ['REDIS_PASSWORD=%', 'r3d!s'],
  ['MAIL_PASSWORD="%"', 'qzvd hmwk tplx nrsb'],
  ['PUSHER_APP_SECRET=%', hex(20, 'pusher')],
  ['AWS_SECRET_ACCESS_KEY=%', `${noise(19, 'aws')}/${noise(20, 'aws2')}`],
  ['APP_SECRET=%', hex(32, 'symfony')],
  ['MAILER_DSN=sendgrid+api://%@default', noise(30, 'mailer')],
  [
    'DATABASE_URL="postgresql://app:%@127.0.0.1:5432/app?serverVersion=16&charset=utf8"',
    '!Swap9It!',
  ],
  ['MESSENGER_TRANSPORT_DSN=amqp://guest:%@localhost:5672/messages', 'rabbits'],
  ['JWT_PASSPHRASE=%', 'open the pod bay doors'],
  // Django, Flask and Rails
  ["SECRET_KEY='%'", 'django-insecure-k$(2v!x@8#q^w)z&m*0e_r+t=y7u%i-o5p'],
  ['DJANGO_SECRET=%', 'a9${b{{c...d***e7xxxxxf'],
  ['CELERY_BROKER_URL=redis://:%@redis:6379/0', 'p@ss/w0rd#1'],
  ['SENTRY_DSN=https://%@o4501.ingest.sentry.io/4502', hex(32, 'sentry')],
  ['FERNET=%=', noise(43, 'fernet')],
  ['ADMINS_LOGIN=root:%', 'Wint3r'],
  ['SECRET_KEY_BASE=%', hex(128, 'rails')],
  ['RAILS_MASTER_KEY=%', hex(32, 'master')],
  ['DEVISE_PEPPER=%', hex(64, 'devise')],
  // Node, Next.js, Strapi, Supabase, Prisma
  ['NEXTAUTH_SECRET=%', `${noise(20, 'next')}+${noise(22, 'auth')}=`],
  ['APP_KEYS="%==,%=="', noise(22, 'strapi1'), noise(22, 'strapi2')],
  ['API_KEYS=%,%', 'alpha-7731', 'bravo-9942'],
  ['API_TOKEN_SALT=%', noise(22, 'salt')],
  ['SUPABASE_SERVICE_ROLE=%', `eyJhbGciOiJIUzI1NiJ9.${noise(40, 'jwt')}.${noise(43, 'sig')}`],
  ['DIRECT_URL=prisma://accelerate.prisma-data.net/?api_key=%', noise(60, 'prisma')],
  ['MONGODB_URI=mongodb+srv://shop:%@cluster0.ab1cd.mongodb.net/shop?retryWrites=true', 'Mango77'],
  ['MONGO_HOSTS=mongodb://shop:%@db1:27017,db2:27017/shop', 'replicas'],
  ['UPSTASH_REDIS_REST_TOKEN=%', noise(48, 'upstash')],
  ['CLERK_SECRET_KEY=sk_test_%', noise(40, 'clerk')],
  ['STRIPE_WEBHOOK_SECRET=whsec_%', noise(32, 'whsec')],
  ['RESEND=re_%', noise(24, 'resend')],
  ['CLOUDINARY_URL=cloudinary://%:%@shop', '418273645091827', noise(27, 'cloudinary')],
  ['GOOGLE_CLIENT_SECRET=GOCSPX-%', noise(28, 'google')],
  ['FIREBASE_CONFIG={"projectId":"shop","apiKey":"%"}', noise(30, 'firebase')],
  ['SESSION_SECRET=%', 'keyboard dog'],
  ['BASIC_AUTH=admin:%', 'letmein'],
  ['AUTH_HEADER="Bearer %"', noise(24, 'bearer')],
  ['OTEL_EXPORTER_OTLP_HEADERS=x-honeycomb-team=%', noise(22, 'otel')],
  // .NET, Java and Go
  ['DB="Server=db;Database=shop;User Id=sa;Password=%;"', 'Gr8-Scott'],
  ['ConnectionStrings__Default=Host=db;Username=app;Pwd=%', 'lowercase'],
  [
    'AZURE_STORAGE=DefaultEndpointsProtocol=https;AccountName=shop;AccountKey=%==',
    noise(86, 'azure'),
  ],
  ['BLOB_URL=https://shop.blob.core.windows.net/a?sv=2022-11-02&sig=%', noise(44, 'sas')],
  ['SPRING_DATASOURCE_URL=jdbc:mysql://db:3306/shop?user=root&password=%', 'tiger'],
  ['MSSQL_URL=jdbc:sqlserver://db:1433;databaseName=shop;password=%', 'lion'],
  ['ORACLE_URL=jdbc:oracle:thin:scott/%@db:1521:xe', 'panther'],
  ['JAVA_OPTS=-Xmx1g -Djavax.net.ssl.keyStorePassword=%', 'storeit'],
  ['MYSQL_DSN=root:%@tcp(db:3306)/shop', 'gopher'],
  ['PG="host=db user=app password=% sslmode=disable"', 'elephant'],
  ['spring.mail.password: %', 'postman'],
  // Hardhat and Foundry
  ['RPC_URL=https://eth-mainnet.g.alchemy.com/v2/%', noise(32, 'alchemy')],
  ['INFURA=wss://mainnet.infura.io/ws/v3/%', hex(32, 'infura')],
  ['NODE_URL=https://rpc.host.io/v2/%', 'qwhzkvbnrtplmxcd'],
  ['DEPLOYER=0x%', hex(64, 'wallet')],
  ['MNEMONIC="%"', 'apple river stone cloud tiger maple ocean candle forest silver window garden'],
  // Hooks and bots
  ['DISCORD=https://discord.com/api/webhooks/%/%', '1182736450918273645', noise(68, 'discord')],
  ['TELEGRAM_BOT=%', `7182736450:${noise(35, 'telegram')}`],
  ['HEALTHCHECK_URL=https://hc-ping.com/%', uuid('ping')],
  ['HEROKU=%', uuid('heroku')],
  ['TWILIO_SID=AC%', hex(32, 'twilio')],
  ['HTTPS_PROXY=http://me:%@proxy.corp.com:8080', 'abc'],
  ['NTFY_WEBHOOK=https://ntfy.sh/%', 'mytopic'],
  // Chinese services
  ['DINGTALK_ROBOT=https://oapi.dingtalk.com/robot/send?access_token=%', hex(64, 'ding')],
  ['FEISHU_HOOK=https://open.feishu.cn/open-apis/bot/v2/hook/%', uuid('feishu')],
  ['WECHAT_APPSECRET=%', hex(32, 'wechat')],
  ['WXPAY_V3=%', noise(32, 'wxpay')],
  ['ZHIPU=%', `${hex(32, 'zhipu')}.${noise(16, 'glm')}`],
  ['ARK=%', uuid('ark')],
  ['数据库密码=%', '芝麻开门'],
  // Docker Compose, and files as people leave them
  ['POSTGRES_PASSWORD=%', 'admin123'],
  ['MINIO_ROOT_PASSWORD = % # change it', 'minioadmin'],
  ['TRAEFIK_USERS=admin:%', '$$apr1$$Hq3vXk2m$$9dLw0pRt5YbNc7ZfGs1Ae.'],
  ['DOOR_PIN=%', '4821'],
  ['INVITE_CODE=%', '73915'],
  ['AUTH_USER=admin:%', 'hunter'],
  ['DB_CONNECTION=root/%@db', 'cheetah'],
  ['GMAIL_APP=%', 'abcd efgh ijkl mnop'],
  ['EMAIL_HOST_PASSWORD=%', '$ECRET'],
  ['FTP_PASSWORD=%', 'your-turn-now'],
  ['CHAIN_URL=https://host/v2/%', 'MYPROJECT'],
  ['ENV BUILD_TOKEN %', 'dockerish'],
  ['WIFI=%', 'bluebird'],
  ['export VAULT=hvs.%', noise(24, 'vault')],
  ['# OLD_PASSWORD=%', 'Summer2019'],
  ['# the staging password: %', 'Autumn2020'],
  ['PORT=3000 # was %', noise(32, 'remark')],
  ['GREETING="hello\nSMTP_PASS=%\nFAREWELL="bye"', 'Wx9-after-quote'],
  ['QUOTED_PASSWORD="%"', String.raw`a\"b#c d`],
  ['UNCLOSED_PASSWORD="%', 'open-ended'],
  ['HASH_PASSWORD=%', '#starts-with-hash'],
  ['SIGNING="%\n%"', noise(40, 'line1'), noise(40, 'line2')],
  ['$env:API_PASS = "%"', 'powershell'],
  ['%', noise(40, 'stray')],
].map(([shape, ...values]) => {
  const left = [...values]
  return { text: shape.replaceAll('%', () => left.shift()), values }
})

export const HARMLESS = `APP_NAME="My Shop"
APP_ENV=local
APP_DEBUG=true
APP_URL=http://localhost:8000
NODE_ENV=production
PORT=3000
LOG_LEVEL=debug
DB_CONNECTION=mysql
DB_HOST=127.0.0.1
DB_DATABASE=shop_dev
DB_USERNAME=root
REDIS_URL=redis://cache:6379/0
REDIS_PASSWORD=null
MAIL_FROM_ADDRESS="hello@example.com"
MAIL_FROM_NAME="\${APP_NAME}"
AWS_DEFAULT_REGION=us-east-1
AWS_SECRET_ACCESS_KEY=
API_KEY=your-api-key
TOKEN_TTL=3600
MAX_TOKENS=128000
JWT_EXPIRES_IN=7d
KEY_PATH=./certs/a1.pem
AUTH_URL=https://a.io/v1
OPENAI_BASE_URL=https://dashscope.aliyuncs.com/compatible-mode/v1
OPENAI_MODEL=gpt-4o-mini
CORS_ORIGINS=http://localhost:3000,https://shop.example.com
UPSTREAM=api.example.com:443
TZ=Asia/Shanghai
# Note: see https://example.com/docs/settings for the rest
`

# Platemark on PostgreSQL, Redis and S3. docs/deployment.md lists the variables to put in docker/.env.
name: platemark

x-s3-keys: &s3-keys
  AWS_ACCESS_KEY_ID: platemark
  AWS_SECRET_ACCESS_KEY: ${S3_SECRET:?set S3_SECRET}

# Only `web` builds it, because builds of one tag fail when they run side by side.
x-image: &image
  image: platemark:cpu
  pull_policy: never

x-platemark: &platemark
  <<: *image
  init: true
  restart: unless-stopped
  # Any other PLATEMARK_ settings, such as those of company sign-on.
  env_file: [{ path: settings.env, required: false }]
  environment:
    <<: *s3-keys
    PLATEMARK_SECRET_KEY: ${SECRET_KEY:?set SECRET_KEY}
    PLATEMARK_DATABASE_URL: postgres://platemark:${POSTGRES_PASSWORD:?set POSTGRES_PASSWORD}@postgres/platemark
    PLATEMARK_REDIS_URL: redis://redis
    PLATEMARK_S3_ENDPOINT: http://s3:8333
    PLATEMARK_S3_BUCKET: platemark
    PLATEMARK_WEIGHTS: /weights
    PLATEMARK_BEHIND_HTTPS_PROXY: ${BEHIND_HTTPS_PROXY:-false}
  volumes:
    - ./weights:/weights:ro
  depends_on:
    postgres: { condition: service_healthy }
    redis: { condition: service_healthy }
    bucket: { condition: service_completed_successfully }

x-worker-check: &worker-check
  timeout: 15s
  start_period: 60s

services:
  web:
    <<: *platemark
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: cpu
      args: { TORCH_INDEX_URL: "${TORCH_INDEX_URL:-}" }
    command: [serve, --host, 0.0.0.0]
    ports: ["${LISTEN:-127.0.0.1:8000}:8000"]

  worker-cpu:
    <<: *platemark
    command: [worker, --queue, cpu]
    healthcheck:
      <<: *worker-check
      test: celery --app annotation.celery inspect ping --destination "cpu@$$(hostname)"

  # Runs the networks: on the CPU, unless compose.gpu.yaml is added.
  worker-gpu:
    <<: *platemark
    command: [worker, --queue, gpu]
    shm_size: 2gb
    healthcheck:
      <<: *worker-check
      test: celery --app annotation.celery inspect ping --destination "gpu@$$(hostname)"

  beat:
    <<: *platemark
    command: [worker, --beat]
    healthcheck:
      <<: *worker-check
      test: find "$$PLATEMARK_HOME" -maxdepth 1 -name 'beat-schedule*' -mmin -1 | grep -q .

  postgres:
    image: postgres:17
    user: postgres
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: platemark
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: pg_isready --host 127.0.0.1 --username platemark
      interval: 5s

  # Holds only messages, which are sent again if lost, so it keeps nothing on disk.
  redis:
    image: redis:7
    user: redis
    restart: unless-stopped
    command: [redis-server, --save, ""]
    healthcheck:
      test: redis-cli ping
      interval: 5s

  s3:
    image: chrislusf/seaweedfs:4.18
    restart: unless-stopped
    command: [server, -s3, -dir=/data, -volume.max=0, -master.volumeSizeLimitMB=1024, -master.volumePreallocate=false]
    environment: *s3-keys
    volumes: ["s3:/data"]
    healthcheck:
      test: wget --quiet --output-document /dev/null http://127.0.0.1:8333/healthz
      interval: 5s
      start_period: 60s

  bucket:
    <<: *image
    environment: *s3-keys
    entrypoint: [python, -c]
    command:
      - |
        import boto3
        s3 = boto3.resource("s3", endpoint_url="http://s3:8333")
        if not s3.Bucket("platemark").creation_date:
            s3.create_bucket(Bucket="platemark")
    healthcheck: { disable: true }
    depends_on:
      s3: { condition: service_healthy }

volumes:
  postgres:
  s3:

# docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  worker-gpu:
    image: platemark:gpu
    build: { target: gpu }
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

# docker compose -f compose.yaml -f compose.gpu.yaml up
services:
  worker-gpu:
    image: platemark:gpu
    build:
      context: ..
      dockerfile: docker/Dockerfile
      target: gpu
      args: [TORCH_CUDA_ARCH_LIST]
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: 1, capabilities: [gpu] }

# Build from the repository's root:  docker build -f docker/Dockerfile --target cpu -t platemark:cpu .

FROM python:3.12-slim AS cpu-build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libldap-dev libsasl2-dev
RUN python -m venv /opt/platemark
COPY . /source
# An index of PyTorch's CPU-only wheels, if you give one, saves about 4 GB.
ARG TORCH_INDEX_URL=
RUN if [ -n "$TORCH_INDEX_URL" ]; then \
      /opt/platemark/bin/pip install --no-cache-dir --index-url "$TORCH_INDEX_URL" torch torchvision; \
    fi \
 && /opt/platemark/bin/pip install --no-cache-dir '/source[ldap]'

# mamba-ssm builds only with nvcc, and the two FAISS packages overwrite each other's files.
FROM nvidia/cuda:13.0.1-devel-ubuntu24.04 AS gpu-build
RUN apt-get update && apt-get install --yes --no-install-recommends git libldap-dev libsasl2-dev python3-dev python3-venv
RUN python3 -m venv /opt/platemark
COPY . /source
ENV PATH=/opt/platemark/bin:$PATH PIP_NO_CACHE_DIR=1
RUN pip install '/source[ldap]' ninja setuptools wheel \
 && pip uninstall --yes faiss-cpu \
 && pip install faiss-gpu \
 && pip install --no-build-isolation mamba-ssm

FROM nvidia/cuda:13.0.1-runtime-ubuntu24.04 AS gpu
# Triton compiles its launchers when they first run.
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libldap2 python3 python3-dev tzdata \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /data platemark
COPY --from=gpu-build /opt/platemark /opt/platemark
ENV PATH=/opt/platemark/bin:$PATH PLATEMARK_HOME=/data
USER platemark
VOLUME /data
HEALTHCHECK --timeout=15s --start-period=60s CMD celery --app annotation.celery inspect ping --destination "gpu@$(hostname)"
ENTRYPOINT ["platemark"]
CMD ["worker", "--queue", "gpu"]

FROM python:3.12-slim AS cpu
RUN apt-get update && apt-get install --yes --no-install-recommends libldap2 libldap-common \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --create-home --home-dir /data platemark
COPY --from=cpu-build /opt/platemark /opt/platemark
ENV PATH=/opt/platemark/bin:$PATH PLATEMARK_HOME=/data
USER platemark
VOLUME /data
EXPOSE 8000
HEALTHCHECK --timeout=15s --start-period=60s CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/api/health/')"]
ENTRYPOINT ["platemark"]
CMD ["serve", "--host", "0.0.0.0"]

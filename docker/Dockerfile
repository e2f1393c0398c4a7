# Build from the repository's root:  docker build -f docker/Dockerfile --target cpu -t platemark:cpu .

FROM python:3.12-slim AS cpu-build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev libldap-dev libsasl2-dev
RUN python -m venv /opt/platemark
ENV PATH=/opt/platemark/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/source/constraints.txt
COPY constraints.txt /source/
# An index of PyTorch's CPU-only wheels, if you give one, saves about 4 GB.
ARG TORCH_INDEX_URL=
RUN pip install --no-deps ${TORCH_INDEX_URL:+--index-url "$TORCH_INDEX_URL"} torch torchvision
COPY . /source
RUN pip install '/source[ldap,masks]'

# The CUDA version is that of the torch in constraints.txt.
FROM nvidia/cuda:13.0.1-devel-ubuntu24.04 AS gpu-build
RUN apt-get update && apt-get install --yes --no-install-recommends libldap-dev libsasl2-dev python3-dev python3-venv
RUN python3 -m venv /opt/platemark
ENV PATH=/opt/platemark/bin:$PATH PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/source/constraints.txt
COPY constraints.txt /source/
COPY docker/install-mamba.sh /source/docker/
# Each compute capability adds minutes to the build, so name only those of your cards.
ARG TORCH_CUDA_ARCH_LIST="7.5;8.0;9.0;10.0;12.0"
RUN pip install numpy torch && /source/docker/install-mamba.sh
COPY . /source
# The two FAISS packages overwrite each other's files.
RUN pip install '/source[ldap,masks]' && pip uninstall --yes faiss-cpu && pip install faiss-gpu

# The wheels bring CUDA's libraries with them.
FROM nvidia/cuda:13.0.1-base-ubuntu24.04 AS gpu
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

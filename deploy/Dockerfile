# Build from the top of the repository: docker build -f deploy/Dockerfile -t kp-enrich:0.1.0 .
FROM python:3.12-slim-bookworm AS base
# Kernels are compiled into the image, so they must suit every processor that will run it.
ARG CPU=generic
ENV PATH=/opt/kp-enrich/bin:$PATH \
    NUMBA_CACHE_DIR=/opt/kp-enrich/kernels \
    NUMBA_CPU_NAME=$CPU \
    NUMBA_CPU_FEATURES="" \
    XDG_CACHE_HOME=/tmp/cache

FROM base AS build
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY kp_core kp_core
COPY worker worker
# Add ja and zh for models of Japanese and Chinese.
ARG EXTRAS=aws
RUN --mount=type=cache,target=/tmp/cache/pip \
    python -m venv /opt/kp-enrich && pip install --constraint constraints.txt ".[$EXTRAS]"
# Kernels compile on first use, so use each one that the workers and the query server need.
RUN python -P -c "from kp_core import Document, Extractor; \
it = Extractor(blocked=['year']); it.key('pumps'); it.terms('pumps'); \
it.analyze([Document.of('Heat pumps cut bills.')], offsets=True)" \
    && chmod -R a+rX /opt/kp-enrich

FROM base
RUN useradd --uid 10001 --no-create-home kp-enrich
COPY --from=build /opt/kp-enrich /opt/kp-enrich
USER 10001:10001
ENTRYPOINT ["kp-enrich"]
CMD ["run"]

# Perdure's own image. The sandboxes' is in sandbox-agent/image.
ARG BASE_IMAGE=mambaorg/micromamba:2

FROM ${BASE_IMAGE} AS base
USER root
SHELL ["/bin/sh", "-c"]
# Left to find its own root, micromamba aborts once that has been cleaned.
ENV MAMBA_ROOT_PREFIX=/opt/conda
COPY environments/node.yml /tmp/node.yml
RUN micromamba create --yes --quiet --prefix /opt/node --file /tmp/node.yml && micromamba clean --all --yes --force-pkgs-dirs
ENV PATH=/opt/node/bin:${PATH}

# MinIO's own images can no longer be pulled without an account, so this is the build that `perdure up` uses.
FROM base AS minio
COPY environments/services.yml /tmp/services.yml
RUN micromamba create --yes --quiet --prefix /opt/minio --override-channels --channel conda-forge "$(grep -o 'minio-server=.*' /tmp/services.yml)" \
  && micromamba clean --all --yes --force-pkgs-dirs
ENTRYPOINT ["/opt/minio/bin/minio"]

FROM base AS build
WORKDIR /source
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
# What would be published, with the locked versions of what it needs to run.
RUN mkdir /opt/perdure \
  && npm pack --pack-destination /tmp \
  && tar -xzf /tmp/perdure-*.tgz --strip-components=1 -C /opt/perdure \
  && npm prune --omit=dev --ignore-scripts --no-audit --no-fund

FROM base
COPY --from=build /source/node_modules /opt/perdure/node_modules
COPY --from=build /opt/perdure /opt/perdure
RUN ln -s /opt/perdure/bin/perdure.js /usr/local/bin/perdure
# The sandbox's tools and any model are fetched into the cache on first need.
ENV PERDURE_HOME=/var/lib/perdure PERDURE_CACHE=/var/cache/perdure MAMBA_ROOT_PREFIX=/var/cache/perdure/packages PERDURE_HOST=0.0.0.0
VOLUME /var/lib/perdure /var/cache/perdure
WORKDIR /var/lib/perdure
EXPOSE 4700
ENTRYPOINT ["perdure"]
CMD ["up"]

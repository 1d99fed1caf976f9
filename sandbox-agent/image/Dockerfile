# The sandbox image, with the tools installed during the build. Works from any host.
ARG BASE_IMAGE=debian:stable-slim
ARG INSTALLER_IMAGE=mambaorg/micromamba:2

FROM ${INSTALLER_IMAGE} AS tools
USER root
COPY sandbox.yml fonts.sh /tmp/
RUN micromamba create --yes --quiet --prefix /perdure/tools --file /tmp/sandbox.yml && sh /tmp/fonts.sh /perdure/tools

FROM ${BASE_IMAGE}
USER root
COPY --from=tools /perdure/tools /perdure/tools
COPY prepare.sh /perdure/prepare.sh
RUN sh /perdure/prepare.sh /perdure/tools
ENV PATH=${PATH}:/perdure/tools/bin:/perdure/agent/on-need/bin

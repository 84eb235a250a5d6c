# Any image with Python 3.11 or later, pip and glibc. deploy/job.yaml also needs its sh and tar.
ARG BASE=python:3.12-slim

FROM ${BASE} AS build
COPY . /source
RUN python -m venv --without-pip /opt/conformance \
    && python -m pip --python /opt/conformance/bin/python install --no-cache-dir /source

FROM ${BASE}
COPY --from=build /opt/conformance /opt/conformance
ENV PATH=/opt/conformance/bin:$PATH HOME=/tmp PYTHONUNBUFFERED=1
# A number, so that a kubelet can verify runAsNonRoot.
USER 65532:65532
WORKDIR /tmp
ENTRYPOINT ["conformance"]
CMD ["--help"]

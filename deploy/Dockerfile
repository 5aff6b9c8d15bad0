# docker build -f deploy/Dockerfile -t lobster .

FROM node:24-bookworm-slim AS node

FROM python:3.12-slim-bookworm AS build
COPY --from=node /usr/local/bin/node /usr/local/bin/
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
RUN ln -s ../lib/node_modules/npm/bin/npm-cli.js /usr/local/bin/npm && pip install --no-cache-dir uv
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/lobster uv sync --locked --no-dev --all-extras --no-editable --compile-bytecode

FROM python:3.12-slim-bookworm
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        bubblewrap fonts-noto-cjk libreoffice-calc-nogui libreoffice-impress-nogui libreoffice-writer-nogui tini \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home lobster \
    && install -d -o lobster -g lobster -m 700 /data
COPY --from=build /opt/lobster /opt/lobster
ENV PATH=/opt/lobster/bin:$PATH LOBSTER_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8080
HEALTHCHECK --interval=10s --start-period=2m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8080); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["tini", "--", "lobster"]
CMD ["serve", "--host", "0.0.0.0"]

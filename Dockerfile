ARG BASE=debian:12-slim

FROM $BASE AS build
WORKDIR /source
COPY scripts/install-packages scripts/
RUN scripts/install-packages build
COPY . .
RUN meson setup /build --strip && meson install -C /build --destdir /staged

FROM $BASE
RUN apt-get update -qq \
    && apt-get install -qq -y --no-install-recommends curl fonts-dejavu-core graphviz \
        libjansson4 libmicrohttpd12 libsodium23 libsqlite3-0 libtommath1 libunistring2 libuv1 \
        libxxhash0 zlib1g \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --no-create-home --home-dir /var/lib/pogd pogd \
    && install -d -o pogd -g pogd -m 0700 /var/lib/pogd
COPY --from=build /staged/ /

# A container is reached from outside itself, so it always needs tokens.
ENV POGD_DB=/var/lib/pogd/pogd.db POGD_LISTEN=0.0.0.0:8080 POGD_TOKEN_FILE=/run/secrets/tokens
USER 10001
VOLUME /var/lib/pogd
EXPOSE 8080
HEALTHCHECK CMD ["curl", "--fail", "--silent", "http://127.0.0.1:8080/readyz"]
ENTRYPOINT ["pogd"]

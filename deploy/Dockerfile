# From the repository's root: docker build -f deploy/Dockerfile -t umpire:2.0.0 .
FROM rust:1.95-bookworm AS build
WORKDIR /source
COPY . .
RUN cargo build --locked --release --package umpire

FROM debian:trixie-slim
# Node plays a studio's rules, and this release of Debian has one that can deny them the files.
# curl is for the health check. A new volume takes its owner from the folder that it covers.
RUN apt-get update \
    && apt-get install -y --no-install-recommends ca-certificates curl nodejs \
    && rm -rf /var/lib/apt/lists/* \
    && groupadd --gid 10001 umpire \
    && useradd --uid 10001 --gid 10001 --no-create-home --shell /usr/sbin/nologin umpire \
    && install -d -o umpire -g umpire -m 0700 /var/lib/umpire /var/lib/umpire-keys /var/lib/umpire-archive
COPY --from=build /source/target/release/umpire /usr/local/bin/umpire
COPY LICENSE-APACHE LICENSE-MIT /usr/share/doc/umpire/

USER 10001:10001
ENV UMPIRE_DATA=/var/lib/umpire UMPIRE_LISTEN=0.0.0.0:7420 UMPIRE_LOG_FORMAT=json
EXPOSE 7420
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s \
    CMD ["curl", "--fail", "--silent", "--show-error", "http://127.0.0.1:7420/readyz"]
ENTRYPOINT ["umpire"]
CMD ["serve"]

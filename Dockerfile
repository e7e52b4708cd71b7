# One image holds all five programs. By default it runs the four services in one process:
#   docker build --build-arg VERSION=v0.1.0 -t signalbox:v0.1.0 .
#   docker run -e SIGNALBOX_ADMIN_KEY -v signalbox:/data -p 127.0.0.1:8470:8470 signalbox:v0.1.0
FROM --platform=$BUILDPLATFORM golang:1.26.8 AS build
WORKDIR /src
COPY . .
ARG TARGETOS TARGETARCH
ARG VERSION=dev
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    GOOS=$TARGETOS GOARCH=$TARGETARCH make static VERSION="$VERSION" BIN=out/bin && mkdir out/data

# It has the certificate authorities, and no shell.
FROM gcr.io/distroless/static-debian13:nonroot
COPY --from=build /src/out/bin /usr/local/bin
# A new volume takes its owner from this folder.
COPY --from=build --chown=65532:65532 /src/out/data /data
USER 65532:65532
ENV SIGNALBOX_HTTP=:8470 SIGNALBOX_GRPC=:8471 SIGNALBOX_DATA=/data
EXPOSE 8470 8471
# Every program is asked in the same way, so this serves whichever one is running.
HEALTHCHECK --interval=5s --timeout=5s --start-period=60s CMD ["signalbox", "serve", "ready"]
CMD ["signalbox", "serve"]

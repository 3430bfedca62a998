# One target for each function, and one for the lastmile command.
ARG BUILDER=docker.io/library/golang:1.26

FROM --platform=$BUILDPLATFORM $BUILDER AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN ["go", "mod", "download"]
COPY cmd cmd
COPY functions functions
COPY internal internal
ARG TARGETOS
ARG TARGETARCH
ARG VERSION=dev
# These two name the images that `lastmile init` writes into a package.
ARG REGISTRY=localhost/lastmile
ARG TAG=dev
ENV CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH
RUN stamp=github.com/lastmile-fn/lastmile/internal/base/version && go build -trimpath -tags disable_grpc_modules -o /out/ \
    -ldflags "-s -w -X $stamp.stamped=$VERSION -X $stamp.registry=$REGISTRY -X $stamp.tag=$TAG" ./functions/... ./cmd/lastmile

FROM scratch AS function
# kpt runs functions as the user named nobody.
COPY functions/passwd /etc/passwd
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
# A host that can mount the package mounts it here.
WORKDIR /package
USER 65534:65534
ENV LASTMILE_CONTAINER=true
ARG VERSION=dev
ARG REVISION
LABEL org.opencontainers.image.source=https://github.com/lastmile-fn/lastmile \
      org.opencontainers.image.licenses=Apache-2.0 \
      org.opencontainers.image.version=$VERSION \
      org.opencontainers.image.revision=$REVISION

FROM function AS render-helm
LABEL org.opencontainers.image.title=render-helm \
      org.opencontainers.image.description="Renders a Helm chart into a package, the same each time"
COPY --from=build /out/render-helm /render-helm
ENTRYPOINT ["/render-helm"]

FROM function AS mutate
LABEL org.opencontainers.image.title=mutate \
      org.opencontainers.image.description="Patches Kubernetes objects, and fails when a patch finds nothing"
COPY --from=build /out/mutate /mutate
ENTRYPOINT ["/mutate"]

FROM function AS encrypt-secrets
LABEL org.opencontainers.image.title=encrypt-secrets \
      org.opencontainers.image.description="Encrypts Secrets with SOPS or Sealed Secrets, and keeps unchanged ciphertext"
COPY --from=build /out/encrypt-secrets /encrypt-secrets
ENTRYPOINT ["/encrypt-secrets"]

FROM function AS validate-identity
LABEL org.opencontainers.image.title=validate-identity \
      org.opencontainers.image.description="Checks that patches left names, labels and selectors intact"
COPY --from=build /out/validate-identity /validate-identity
ENTRYPOINT ["/validate-identity"]

FROM function AS lastmile
LABEL org.opencontainers.image.title=lastmile \
      org.opencontainers.image.description="Runs all of a package's configs as one function, or any lastmile command"
COPY --from=build /out/lastmile /lastmile
ENTRYPOINT ["/lastmile"]
CMD ["fn"]

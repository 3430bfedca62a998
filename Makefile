REGISTRY ?= localhost/lastmile
TAG ?= dev
VERSION ?= dev
# docker if its engine answers, or else podman.
ENGINE ?= $(shell docker info >/dev/null 2>&1 && echo docker || echo podman)
# More flags for the engine's build, such as --platform linux/arm64.
IMAGE_FLAGS ?=
# What `make dist` builds for, and the folder that it fills.
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
DIST ?= dist
# More flags for the end-to-end tests, such as -run.
TEST_FLAGS ?=

IMAGES := render-helm mutate encrypt-secrets validate-identity lastmile
PROGRAMS := ./functions/... ./cmd/lastmile
# REGISTRY and TAG name the images that `lastmile init` writes into a package.
STAMP := -X github.com/lastmile-fn/lastmile/internal/base/version
# The tag leaves out a transport of Google Cloud Storage that SOPS links, which is never used and slows each start.
GO_FLAGS := -trimpath -tags disable_grpc_modules -ldflags "-s -w $(STAMP).stamped=$(VERSION) $(STAMP).registry=$(REGISTRY) $(STAMP).tag=$(TAG)"
GO_BUILD := CGO_ENABLED=0 go build $(GO_FLAGS)

.PHONY: build install dist schemas test lint e2e images bench

build:
	$(GO_BUILD) -o bin/ $(PROGRAMS)

install:
	CGO_ENABLED=0 go install $(GO_FLAGS) $(PROGRAMS)

dist:
	scripts/dist.sh "$(DIST)" "$(VERSION)" "$(PLATFORMS)" $(GO_FLAGS)

schemas:
	go test ./schemas -run TestSchemasAreThoseOfTheGoTypes -update

test:
	go test ./...

lint:
	go vet ./... ./e2e/...
	golangci-lint run ./... ./e2e/...

e2e:
	@cd e2e && go test -count=1 -timeout 60m -p 1 $(TEST_FLAGS) ./...

images: $(IMAGES:%=image-%)

# Older podman does not set this for FROM, and would look for a builder of the target's platform.
BUILD_PLATFORM = $(if $(findstring podman,$(ENGINE)),--build-arg BUILDPLATFORM=linux/$(shell $(ENGINE) info --format '{{.Host.Arch}}'))

image-%:
	$(ENGINE) build --target $* --tag $(REGISTRY)/$*:$(TAG) \
		--build-arg VERSION=$(VERSION) --build-arg REGISTRY=$(REGISTRY) --build-arg TAG=$(TAG) \
		--build-arg REVISION=$(shell git rev-parse HEAD 2>/dev/null) $(BUILD_PLATFORM) $(IMAGE_FLAGS) .

bench:
	cd e2e && go run ./bench

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null || echo dev)
IMAGE ?= patchset:$(VERSION)
PLATFORMS ?= linux/amd64 linux/arm64 darwin/amd64 darwin/arm64 windows/amd64
LDFLAGS = -s -w -X github.com/patchset-dev/patchset/internal/version.release=$(VERSION)
IMAGE_PLATFORMS ?= linux/amd64 linux/arm64
BIN ?= bin
FUZZTIME ?= 1m
GENERATED = api/v1alpha1/zz_generated.deepcopy.go config/crd/patchset.dev_patchsets.yaml config/rbac/role.yaml \
	internal/engine/schema/builtin.txt internal/engine/definition/patchset.schema.json internal/engine/definition/patchset.crd.json

.PHONY: help build generate verify vet lint test fuzz e2e-flux e2e-argocd e2e-tools e2e-peers soak demo bench dist image push

help: ## List the targets
	@awk -F ':.*## ' '/^[a-z0-9-]+:.*## / {printf "%-12s %s\n", $$1, $$2}' $(MAKEFILE_LIST)

build: ## Build both static binaries into bin/
	CGO_ENABLED=0 go build -trimpath -ldflags '$(LDFLAGS)' -o $(BIN)/ ./cmd/...

generate: ## Write the CRD, the RBAC role, deep copies and the schemas
	go tool controller-gen object crd paths=./api/... output:crd:dir=config/crd
	go tool controller-gen rbac:roleName=patchset-controller paths=./controllers/... output:rbac:dir=config/rbac
	go generate ./internal/...

verify: ## Fail if a generated file or go.mod was not current
	@before=$$(cksum $(GENERATED)) && $(MAKE) --no-print-directory generate && \
		{ [ "$$before" = "$$(cksum $(GENERATED))" ] || { echo 'generated files were not current; commit them as they are now'; exit 1; }; }
	go mod tidy -diff

vet: ## Run go vet
	go vet -tags e2e,soak ./...
	go -C e2e/argocd vet ./...
	go -C e2e/peers/tools vet ./...

# Its cache holds paths, and so gives false findings if another checkout has filled it.
lint: export GOLANGCI_LINT_CACHE = $(abspath $(BIN))/lint-cache
lint: ## Run golangci-lint, on tests too, and actionlint
	lint=$$(.ci/tools golangci-lint)/golangci-lint && for module in . e2e/argocd e2e/peers/tools; do (cd $$module && $$lint run) || exit 1; done
	$$(.ci/tools actionlint)/actionlint .github/workflows/*.yml config/github/*.yml

test: ## Run the unit, property, conformance and API server tests, with the race detector
	assets=$$(.ci/tools kubernetes) && KUBEBUILDER_ASSETS=$$assets go test -race -timeout 30m ./...

fuzz: ## Run each fuzz target for FUZZTIME
	@for package in $$(grep -rl --include='*_test.go' '^func Fuzz' internal | xargs -n 1 dirname | sort -u); do \
		for target in $$(go test -list '^Fuzz' ./$$package | grep '^Fuzz'); do \
			go test -run '^$$' -fuzz "^$$target$$" -fuzztime $(FUZZTIME) ./$$package || exit 1; \
		done; \
	done

e2e-flux: ## Test the controller with real Kubernetes and Flux, on loopback
	.ci/tools flux
	go test -tags e2e -count 1 -timeout 30m -v ./e2e/flux

e2e-argocd: ## Test the plugin with Argo CD's real plugin server
	go -C e2e/argocd test -count 1 -timeout 30m -v -run Plugin ./...

e2e-tools: ## Test with real kustomize and Helm
	go test -tags e2e -count 1 -timeout 30m -v ./e2e/tools

e2e-peers: ## Test with cluster-api-operator, Alerts, a Bucket, TLS, the image and Argo CD's repo-server
	.ci/tools flux
	.ci/tools peers
	go test -tags e2e -count 1 -timeout 45m -v ./e2e/peers
	go -C e2e/argocd test -count 1 -timeout 30m -v -run RepoServer ./...

soak: ## Cause 1,000 seeded faults under real Flux; not part of CI
	.ci/tools flux
	go test -tags e2e,soak -count 1 -timeout 60m -v -run Soak ./e2e/flux

demo: ## Start the local stack and play the restricted-provider story
	go build -o $(BIN)/patchset-demo ./e2e/demo
	@exec $(BIN)/patchset-demo

bench: build ## Measure against kustomize and Helm; BUNDLES=DIR and FLEET=DIR take real input, ONLY=NAME one part
	go run ./e2e/bench -bin $(BIN) -bundles '$(BUNDLES)' -fleet '$(FLEET)' -only '$(ONLY)'

dist: ## Write release archives, checksums and install.yaml into dist/
	VERSION='$(VERSION)' IMAGE='$(IMAGE)' PLATFORMS='$(PLATFORMS)' LDFLAGS='$(LDFLAGS)' .ci/dist

image: ## Write the multi-platform image into bin/image, as an OCI layout; it needs no Docker
	for platform in $(IMAGE_PLATFORMS); do \
		GOOS=$${platform%/*} GOARCH=$${platform#*/} $(MAKE) --no-print-directory build BIN=$(BIN)/$$platform || exit 1; \
	done
	rm -rf $(BIN)/image
	go run ./hack/image build $(BIN)/image $(VERSION) $(addprefix $(BIN)/,$(IMAGE_PLATFORMS))

push: image ## Push that image as IMAGE
	go run ./hack/image push $(BIN)/image $(IMAGE)

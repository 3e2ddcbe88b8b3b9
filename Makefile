CHART := helm/temporal-resource-operator
SCRIPTS := it-tests/cluster
OPERATOR := $(or $(CARGO_TARGET_DIR),target)/debug/temporal-resource-operator

# For image, installer and deploy. IMAGE needs a tag.
VERSION := $(shell sed -n 's/^appVersion: //p' $(CHART)/Chart.yaml)
IMAGE ?= localhost/temporal-resource-operator:$(VERSION)
NAMESPACE ?= temporal-resource-operator-system
HELM_ARGS ?=

TAG = $(lastword $(subst :, ,$(IMAGE)))
RELEASE = temporal-resource-operator $(CHART) --namespace $(NAMESPACE) \
	--set image.repository=$(IMAGE:%:$(TAG)=%) --set-string image.tag=$(TAG) $(HELM_ARGS)

# $(call with,SET) puts that set of pinned programs on the PATH, for the rest of the recipe's line.
with = tools=$$($(SCRIPTS)/tools.sh $(1)); export PATH="$$tools/bin:$$PATH";

SHELL := bash
.SHELLFLAGS := -eu -o pipefail -c
.NOTPARALLEL:
.PHONY: help build demo playground test e2e simulate bench lint generate image image-archive installer \
	install deploy undeploy uninstall

help: ## List these targets
	@sed -n 's/^\([a-z0-9-]*\):.*## /\1\t/p' Makefile | expand -t 16

build: ## Build the debug binary
	cargo build --locked --package temporal-resource-operator

demo: ## Apply the examples to a local API server and Temporal, and roll a bad release back
playground: ## The demo, kept up for your own manifests until Ctrl-C
demo playground:
	@$(SCRIPTS)/tools.sh demo >/dev/null
	@$(MAKE) --no-print-directory build
	@$(SCRIPTS)/demo.sh $(OPERATOR) $(if $(filter playground,$@),--keep)

test: ## Run every test
	@$(SCRIPTS)/test.sh

e2e: ## Run only the end-to-end tests, with real pods
	@$(SCRIPTS)/e2e.sh

simulate: ## Run only the simulation; see docs/guarantees.md
	cargo test --locked --workspace --test simulation

bench: ## Measure the release build; PARTS picks parts of the benchmark
	cargo build --locked --release --workspace --bins --bench fleet
	TEST_TEMPORAL_PROCESS=1 cargo bench --locked --workspace --bench fleet -- $(PARTS)

lint: ## Check the Rust code, the scripts, the workflows and the chart
	cargo fmt --all --check
	cargo clippy --locked --workspace --all-targets -- --deny warnings
	$(call with,test) shellcheck --external-sources .ci/run $(SCRIPTS)/*.sh; \
		actionlint .github/workflows/*.yaml; helm lint --strict $(CHART); \
		jq empty .devcontainer/devcontainer.json; pre-commit validate-config .pre-commit-config.yaml

generate: build ## Write the chart's CRDs from the code
	@$(SCRIPTS)/generate.sh $(OPERATOR)

image: ## Build IMAGE from the Dockerfile
	docker build --tag $(IMAGE) .

image-archive: ## Pack the image into dist/image.tar, with no registry and no Docker
	cargo build --locked --release --package temporal-resource-operator
	mkdir -p dist
	$(call with,demo) $(SCRIPTS)/image.sh --copy "$$tools/ssl/cacert.pem" /etc/ssl/certs/ca-certificates.crt \
		localhost/temporal-resource-operator:$(VERSION) dist/image.tar $(subst /debug/,/release/,$(OPERATOR))

installer: ## Render the chart into one manifest, dist/install.yaml
	mkdir -p dist
	$(call with,demo) { kubectl create namespace $(NAMESPACE) --dry-run=client --output=yaml; \
		helm template $(RELEASE); } >dist/install.yaml

install: ## Put the CRDs on the current cluster
	$(call with,demo) helm template $(RELEASE) --show-only templates/crds.yaml | \
		kubectl apply --server-side --force-conflicts --filename -

deploy: install ## Put the CRDs and the operator, running IMAGE, on the current cluster
	$(call with,demo) helm upgrade --install --create-namespace $(RELEASE) --set crds.install=false

undeploy: ## Take the operator off the current cluster; resources and Temporal stay as they are
	$(call with,demo) helm uninstall temporal-resource-operator --namespace $(NAMESPACE) --ignore-not-found

# Only a running operator can release the finalizers of the resources that a CRD takes along.
uninstall: ## Take the CRDs off the current cluster, if no resource is left
	@$(call with,demo) crds=$$(helm template $(RELEASE) --show-only templates/crds.yaml | \
		kubectl get --ignore-not-found --filename - --output=name | cut -d/ -f2 | paste -sd,); \
	[[ -n $$crds ]] || exit 0; \
	left=$$(kubectl get "$$crds" --all-namespaces --output=name); \
	if [[ -n $$left ]]; then \
		printf '%s\n' "$$left" "These are left. Delete them while the operator runs; see docs/install.md." >&2; \
		exit 1; \
	fi; \
	kubectl delete crd $${crds//,/ }

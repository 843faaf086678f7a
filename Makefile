# The packs that `make models` trains.
PACKS ?= reference clutter

.PHONY: build run test lint setup mnist models

build: setup
	go build -o bin/controller ./cmd/controller

run: build
	bin/controller --synthetic

test: setup
	go test -race ./...

lint: setup
	go vet ./...
	scripts/golangci-lint.sh run ./...

setup:
	@scripts/setup.sh

mnist: setup
	@scripts/mnist.sh

# The packs are embedded, so the program is built again once they are trained.
models: build mnist
	for pack in $(PACKS); do bin/controller train --recipe $$pack --out models/builtin/$$pack || exit; done
	$(MAKE) build

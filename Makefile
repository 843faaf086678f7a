# The packs that `make models` trains.
PACKS ?= reference clutter digits

.PHONY: build run test lint setup mnist corpus models

build: setup
	go build -o bin/controller ./cmd/controller

run: build
	bin/controller --synthetic

test:
	@scripts/setup.sh tests
	go test -race ./...

lint: setup
	go vet ./...
	scripts/golangci-lint.sh run ./...

setup:
	@scripts/setup.sh

mnist: setup
	@scripts/mnist.sh

corpus:
	@scripts/corpus.sh

# The packs are embedded, so the program is built again once they are trained.
models: build mnist $(if $(filter digits,$(PACKS)),corpus)
	for pack in $(PACKS); do bin/controller train --recipe $$pack --out models/builtin/$$pack || exit; done
	$(MAKE) build

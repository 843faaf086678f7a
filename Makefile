# The packs that `make models` trains.
PACKS ?= reference clutter digits
# The packages that `make dist` builds: Debian 12 and 13, for a Raspberry Pi and a PC.
TARGETS ?= bookworm-arm64 trixie-arm64 bookworm-amd64 trixie-amd64

# The rest of gocv needs a newer OpenCV than Debian's.
export GOFLAGS := $(shell go env GOFLAGS 2>/dev/null) -tags=gocv_specific_modules,gocv_videoio,gocv_features2d,gocv_calib3d

.PHONY: build run test lint setup mnist corpus models install uninstall dist check-install check-dist check-arm64

build: setup
	go build -o bin/controller ./cmd/controller

run: build
	bin/controller --synthetic

test:
	@scripts/setup.sh tests
	go test -race -timeout 30m ./...
	go test ./internal/train/teach # its trainings, which are too slow under -race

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

# These two take PREFIX (/usr/local), SYSCONFDIR and DESTDIR.
install: setup
	@scripts/install.sh install

uninstall:
	@scripts/install.sh uninstall

dist: setup
	@scripts/dist.sh $(TARGETS)

check-install:
	@scripts/check-install.sh

check-dist: dist
	@scripts/check-dist.sh $(TARGETS)

check-arm64: build
	@scripts/dist.sh $(filter %-arm64,$(TARGETS))
	@scripts/check-arm64.sh $(filter %-arm64,$(TARGETS))

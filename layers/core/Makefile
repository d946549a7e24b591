# The layers of the functions. `sam build` runs build-CoreLayer and build-RendererLayer, and sets ARTIFACTS_DIR.

PYTHON = 3.13
# This matches arm64 in template.yaml. The stack tests set it to their own machine's architecture.
LAYER_MACHINE ?= aarch64
TARGET = $(ARTIFACTS_DIR)/python
RUN_PYTHON = uv run --no-project --python $(PYTHON) python

# The renderer uses none of these large libraries, and Chromium and its fonts need their room.
NOT_FOR_RENDERER = apprise aws_lambda_powertools boto3 botocore docx PIL pillow.libs pypdfium2 pypdfium2_raw rapidfuzz zstandard/_cffi.*.so

# Its argument is the architecture.
define install
	uv pip install --quiet --python $(PYTHON) --python-platform $(1)-manylinux_2_34 --only-binary :all: \
		--require-hashes --link-mode copy --requirements requirements.txt --target "$(TARGET)"
	cp -R pagewatch "$(TARGET)"
	rm -rf "$(TARGET)/bin" "$(TARGET)/.lock"
	find "$(TARGET)" -name __pycache__ -prune -exec rm -rf {} +
endef

# Lambda cannot write .pyc files, so without these it would compile each module at each cold start.
# They are unchecked because zipping changes the sources' times.
define compile
	$(RUN_PYTHON) -m compileall -q -j 0 --invalidation-mode unchecked-hash -s "$(ARTIFACTS_DIR)" -p /opt "$(TARGET)"
endef

build-CoreLayer:
	$(call install,$(LAYER_MACHINE))
	$(compile)

build-RendererLayer:
	$(call install,x86_64)
	cd "$(TARGET)" && rm -rf $(NOT_FOR_RENDERER)
	$(compile)
	$(RUN_PYTHON) unpack_chromium.py "$(ARTIFACTS_DIR)/chromium"

# Run `make -C layers/core requirements` after changing pyproject.toml. The libraries left out serve only the
# command line, the local server and MCP.
LOCAL_ONLY = rich uvicorn uvloop filelock mcp platformdirs tzlocal warcio

requirements:
	uv export --quiet --project ../.. --no-dev --no-emit-project --no-header --no-annotate \
		$(addprefix --prune ,$(LOCAL_ONLY)) --output-file requirements.txt

# Run `make -C layers/core cldr` to write pagewatch/values/cldr.json from this release of Unicode's CLDR.
CLDR = 48.2.0
CLDR_FOLDER = ../../.cache/cldr

cldr:
	for package in cldr-core cldr-dates-full cldr-numbers-full cldr-units-full; do \
		mkdir -p $(CLDR_FOLDER)/$$package && (cd $(CLDR_FOLDER)/$$package && \
		tar -xzf "$$(npm pack --silent --ignore-scripts $$package@$(CLDR))" --strip-components 1) || exit 1; \
	done
	uv run --no-project python make_cldr_table.py $(CLDR_FOLDER)

.PHONY: build-CoreLayer build-RendererLayer requirements cldr

# Runs a real Ollama server with a small model that calls tools. Meant to be sourced.
#
# The first run downloads 3.2 GB and leaves about 2 GB in $GIRB_DEV_CACHE.

GIRB_DEV_CACHE=${GIRB_DEV_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/girb-dev}
OLLAMA_SUPPORT=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
# The smaller SmolLM2 that was tried, of 135M parameters, never calls a tool.
OLLAMA_WEIGHTS=HuggingFaceTB/SmolLM2-1.7B-Instruct

# Starts the server on a free loopback port, and exports GIRB_LIVE_OLLAMA (its URL) and GIRB_LIVE_MODEL.
start_ollama() {
  install_ollama || return 1
  local log=$GIRB_DEV_CACHE/ollama-$$.log address=
  : >"$log"
  # With port 0 the system picks a free port, which the log then names. HOME is where it keeps its key pair.
  HOME=$GIRB_DEV_CACHE/ollama-home OLLAMA_MODELS=$GIRB_DEV_CACHE/ollama-home/models OLLAMA_HOST=127.0.0.1:0 \
    OLLAMA_NO_CLOUD=1 "$GIRB_DEV_CACHE/ollama/bin/ollama" serve </dev/null >>"$log" 2>&1 &
  OLLAMA_PID=$!
  for _ in $(seq 300); do
    address=$(sed -n 's/.*Listening on \(127\.0\.0\.1:[0-9]*\).*/\1/p' "$log")
    if [ -n "$address" ] || ! kill -0 "$OLLAMA_PID" 2>/dev/null; then break; fi
    sleep 0.1
  done
  export GIRB_LIVE_OLLAMA=http://$address GIRB_LIVE_MODEL=girb-smollm2:1.7b
  if [ -z "$address" ] || ! ensure_live_model; then
    echo "Ollama did not start with $GIRB_LIVE_MODEL. The end of its log:" >&2
    tail -n 20 "$log" >&2
    stop_ollama
    return 1
  fi
}

stop_ollama() {
  [ -n "${OLLAMA_PID:-}" ] || return 0
  kill "$OLLAMA_PID" 2>/dev/null || true
  wait "$OLLAMA_PID" 2>/dev/null || true
  rm -f "$GIRB_DEV_CACHE/ollama-$$.log"
  unset OLLAMA_PID GIRB_LIVE_OLLAMA GIRB_LIVE_MODEL
}

install_ollama() {
  local prefix=$GIRB_DEV_CACHE/ollama
  mkdir -p "$GIRB_DEV_CACHE/ollama-home"
  [ -x "$prefix/bin/ollama" ] && return
  if ! command -v micromamba >/dev/null; then
    echo "Ollama is not in $GIRB_DEV_CACHE, and micromamba, which installs it, is not on PATH." >&2
    return 1
  fi
  echo "Installing Ollama into $prefix" >&2
  micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge 'ollama=*=cpu*' >&2
}

live_ollama() {
  OLLAMA_HOST=$GIRB_LIVE_OLLAMA "$GIRB_DEV_CACHE/ollama/bin/ollama" "$@"
}

ensure_live_model() {
  local weights=$GIRB_DEV_CACHE/ollama-weights base=girb-smollm2-base:1.7b file
  if ! live_ollama show "$base" >/dev/null 2>&1; then
    echo "Downloading and quantizing $OLLAMA_WEIGHTS, which takes a few minutes" >&2
    mkdir -p "$weights"
    for file in config.json tokenizer.json tokenizer_config.json special_tokens_map.json model.safetensors; do
      [ -f "$weights/$file" ] && continue
      curl --fail --silent --show-error --location --retry 3 --output "$weights/$file.part" \
        "${HF_ENDPOINT:-https://huggingface.co}/$OLLAMA_WEIGHTS/resolve/main/$file" || return 1
      mv "$weights/$file.part" "$weights/$file"
    done
    echo "FROM ." >"$weights/Modelfile"
    live_ollama create --quantize q8_0 --file "$weights/Modelfile" "$base" >/dev/null 2>&1 || return 1
    rm -r "$weights"
  fi
  # This takes no time, so a change to the template needs no new download.
  live_ollama create --file "$OLLAMA_SUPPORT/ollama.Modelfile" "$GIRB_LIVE_MODEL" >/dev/null 2>&1
}

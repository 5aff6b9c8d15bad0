# shellcheck shell=bash
# Sourced by the other scripts. Each `need_*` function installs one program if the machine lacks it.

if [[ $EUID == 0 ]]; then
  tools=${LOBSTER_TOOLS_DIR:-/opt/lobster-tools} # not under root's home, which PostgreSQL's user cannot enter
else
  tools=${LOBSTER_TOOLS_DIR:-${XDG_CACHE_HOME:-$HOME/.cache}/lobster-tools}
fi
for name in micromamba uv nodejs postgresql ollama oidc mcp-everything nginx seaweedfs; do PATH=$tools/$name/bin:$PATH; done

has() { command -v "$1" >/dev/null; }

can_use_apt() { has apt-get && { [[ $EUID == 0 ]] || sudo -n true 2>/dev/null; }; }

apt_get() {
  if [[ $EUID == 0 ]]; then
    DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
  else
    sudo DEBIAN_FRONTEND=noninteractive apt-get -qq "$@"
  fi
}

from_apt() {
  echo "Installing $* ..." >&2
  apt_get update && apt_get install -y --no-install-recommends "$@" >/dev/null
}

from_conda_forge() { # NAME SPECIFICATION
  echo "Installing $1 in $tools ..." >&2
  if ! has micromamba; then
    local platform
    case $(uname -sm) in
      "Linux x86_64") platform=linux-64 ;;
      "Linux aarch64") platform=linux-aarch64 ;;
      "Darwin arm64") platform=osx-arm64 ;;
      *) platform=osx-64 ;;
    esac
    mkdir -p "$tools/micromamba"
    curl -fsSL "https://micro.mamba.pm/api/micromamba/$platform/latest" | tar -xj -C "$tools/micromamba" bin/micromamba ||
      { echo "Could not download micromamba. Install it, or install $2 yourself." >&2 && return 1; }
  fi
  micromamba create -q -y -r "$tools/cache" -p "$tools/$1" --override-channels -c conda-forge "$2" >/dev/null
}

need_uv() {
  has uv && return
  if has brew; then
    brew install uv
  elif ! { python3 -m venv "$tools/uv" && "$tools/uv/bin/pip" install -q uv; } &>/dev/null; then
    rm -rf "$tools/uv"
    from_conda_forge uv uv
  fi
}

need_node() {
  local new_enough='const [a, b] = process.versions.node.split(".").map(Number)
    process.exit(a > 22 || (a == 22 && b >= 13) || (a == 20 && b >= 19) ? 0 : 1)'
  has npm && node -e "$new_enough" 2>/dev/null && return
  if has brew; then brew install node; else from_conda_forge nodejs 'nodejs=24'; fi
}

has_postgres() {
  local program
  for program in initdb /usr/lib/postgresql/*/bin/initdb /usr/pgsql-*/bin/initdb /{opt/homebrew,usr/local}/opt/postgresql@*/bin/initdb; do
    [[ $("$program" --version 2>/dev/null) =~ \)\ ([0-9]+) ]] && ((BASH_REMATCH[1] >= 15)) && return
  done
  return 1
}

need_postgres() {
  has_postgres && return
  if has brew; then brew install postgresql@17; elif can_use_apt; then from_apt postgresql; fi
  has_postgres || from_conda_forge postgresql 'postgresql>=15'
}

need_bubblewrap() { # Lobster runs without it, but then runs no code
  has bwrap || [[ $(uname) != Linux ]] && return
  if can_use_apt && from_apt bubblewrap; then return; fi
  echo "Install bubblewrap 0.8 or later to let agents run code." >&2
}

need_chromium() {
  [[ -n ${CHROMIUM:-} ]] || has chromium || has chromium-browser && return
  if can_use_apt; then from_apt chromium fonts-noto-cjk; else uv run playwright install chromium; fi
}

need_libreoffice() {
  has soffice && return
  if can_use_apt; then
    from_apt libreoffice-writer libreoffice-calc libreoffice-impress
  elif has brew; then
    brew install --cask libreoffice
  else
    echo "The tests need LibreOffice. Install it, so that soffice is on the PATH." >&2 && return 1
  fi
}

need_slapd() {
  local program
  for program in slapd /usr/sbin/slapd /{opt/homebrew,usr/local}/opt/openldap/libexec/slapd "$tools/openldap/libexec/slapd"; do
    has "$program" && SLAPD=$(command -v "$program") && export SLAPD && return
  done
  if has brew; then brew install openldap; elif can_use_apt; then from_apt slapd; else from_conda_forge openldap openldap; fi
  [[ ${1:-} == again ]] || need_slapd again
}

need_oidc_provider() { # in an environment of its own, since it needs an old authlib
  has oidc-provider-mock && return
  uv venv --quiet --allow-existing "$tools/oidc-environment"
  uv pip install --quiet --python "$tools/oidc-environment" oidc-provider-mock==0.3.4 'authlib<1.7'
  mkdir -p "$tools/oidc/bin" && ln -sf "$tools/oidc-environment/bin/oidc-provider-mock" "$tools/oidc/bin/"
}

need_mcp_everything() {
  has mcp-server-everything && return
  echo "Installing the MCP reference server in $tools ..." >&2
  npm install --silent --global --prefix "$tools/mcp-everything" @modelcontextprotocol/server-everything@2026.8.31
}

need_nginx() {
  has nginx && return
  if has brew; then brew install nginx; else from_conda_forge nginx nginx; fi # Debian's would start a service
}

need_seaweedfs() {
  has weed && return
  if has brew; then brew install seaweedfs; else from_conda_forge seaweedfs seaweedfs; fi
}

need_ollama() {
  has ollama && return
  if has brew; then
    brew install ollama
  elif has nvidia-smi; then
    from_conda_forge ollama ollama
  else
    from_conda_forge ollama 'ollama=*=cpu*'
  fi
}

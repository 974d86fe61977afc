# shellcheck shell=bash
# Chooses the Kubernetes to run on. kubectl's current context is never a candidate.

SANDBOX=$PWD/chaos-tests/sandbox/sandbox

docker_answers() { have docker && docker info >/dev/null 2>&1; }

choose_backend() {
  if [[ -n ${BATON_CONTEXT:-} ]]; then
    BATON_BACKEND=context
  elif [[ -z ${BATON_BACKEND:-} ]]; then
    if ! "$SANDBOX" running && docker_answers; then BATON_BACKEND=k3s; else BATON_BACKEND=sandbox; fi
  fi
  case $BATON_BACKEND in
    sandbox) ;;
    k3s) docker_answers || die "k3s needs Docker, and 'docker info' fails" ;;
    context) [[ -n ${BATON_CONTEXT:-} ]] || die "name the kubeconfig context with CONTEXT=" ;;
    *) die "BACKEND is sandbox or k3s; name any other cluster with CONTEXT=" ;;
  esac
  export BATON_BACKEND
}

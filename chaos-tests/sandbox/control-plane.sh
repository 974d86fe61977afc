# shellcheck shell=bash
# etcd, the API server, the controller manager, the scheduler and DNS.

# write_kubeconfig FILE HOST TOKEN
write_kubeconfig() {
  cat >"$1" <<YAML
apiVersion: v1
kind: Config
current-context: $NAME
clusters: [{name: $NAME, cluster: {server: "https://$2:$API_PORT", certificate-authority: $STATE/pki/api.crt}}]
users: [{name: admin, user: {token: "$3"}}]
contexts: [{name: $NAME, context: {cluster: $NAME, user: admin}}]
YAML
}

credentials() {
  local pki=$STATE/pki token
  openssl req -x509 -newkey rsa:2048 -nodes -days 365 -subj /CN=sandbox -keyout "$pki/api.key" -out "$pki/api.crt" \
    -addext "subjectAltName=IP:127.0.0.1,IP:$GATEWAY,IP:$API_SERVICE,DNS:kubernetes.default.svc" 2>/dev/null
  openssl genrsa -out "$pki/sa.key" 2048 2>/dev/null
  token=$(openssl rand -hex 16)
  echo "$token,admin,admin,system:masters" >"$pki/tokens.csv"
  write_kubeconfig "$KUBECONFIG" 127.0.0.1 "$token"
  write_kubeconfig "$STATE/kubeconfig-inside" "$GATEWAY_HOST" "$token"
}

api_off() { stop apiserver; }

api_on() {
  local pki=$STATE/pki
  is_alive apiserver && return 0
  daemon_inside apiserver kube-apiserver --etcd-servers http://127.0.0.1:2379 --secure-port "$API_PORT" \
    --advertise-address "$GATEWAY" --service-cluster-ip-range "$SERVICES" \
    --tls-cert-file "$pki/api.crt" --tls-private-key-file "$pki/api.key" --token-auth-file "$pki/tokens.csv" \
    --authorization-mode RBAC --enable-admission-plugins OwnerReferencesPermissionEnforcement \
    --service-account-issuer https://kubernetes.default.svc --service-account-key-file "$pki/sa.key" \
    --service-account-signing-key-file "$pki/sa.key" --kubelet-preferred-address-types InternalIP
}

api_server() {
  daemon_inside etcd etcd --data-dir "$STATE/etcd" --unsafe-no-fsync --logger zap --log-level error
  api_on
  # A Unix socket carries the API to the host's loopback.
  daemon_inside api-inside socat "UNIX-LISTEN:$STATE/api.sock,fork,backlog=128" "TCP:127.0.0.1:$API_PORT,nodelay"
  daemon api-outside socat "TCP-LISTEN:$API_PORT,bind=127.0.0.1,reuseaddr,fork,nodelay,backlog=128" \
    "UNIX-CONNECT:$STATE/api.sock"
  await 90 "the API server" kubectl get --raw /readyz
}

control_plane() {
  local client=(--kubeconfig "$STATE/kubeconfig-inside" --leader-elect=false --secure-port=0)
  credentials
  api_server
  daemon_inside controller-manager kube-controller-manager "${client[@]}" \
    --service-account-private-key-file "$STATE/pki/sa.key" --root-ca-file "$STATE/pki/api.crt"
  daemon_inside scheduler kube-scheduler "${client[@]}"
  cat >"$STATE/Corefile" <<TEXT
.:53 {
  kubernetes $DOMAIN in-addr.arpa ip6.arpa {
    kubeconfig $STATE/kubeconfig-inside $NAME
    ttl 5
  }
}
TEXT
  daemon_inside coredns coredns -conf "$STATE/Corefile"
}

package diagnosis

import "slices"

// The findings that other code names.
const (
	APIDNSMissing       ID = "api-dns-missing"
	APIUnreachable      ID = "api-unreachable"
	CredentialsRejected ID = "credentials-rejected"
	NodesMissing        ID = "nodes-missing"
	CloudTaint          ID = "cloud-taint"
	NetworkNotReady     ID = "network-not-ready"
	NodeNotReady        ID = "node-not-ready"
	CSRPending          ID = "csr-pending"
	CSRHeld             ID = "csr-held"
	EtcdSlow            ID = "etcd-slow"
	StaticPodStuck      ID = "static-pod-rollout-stuck"
	AggregatedAPIDown   ID = "aggregated-api-down"
	RouterUnschedulable ID = "router-unschedulable"
	AppsDNSMissing      ID = "apps-dns-missing"
	ProxyBlocksRoutes   ID = "proxy-blocks-routes"
	RouteCertificate    ID = "route-certificate"
	CloudLBFailed       ID = "cloud-lb-failed"
	RouterLBMismatch    ID = "router-lb-mismatch"
	RoutesUnreachable   ID = "routes-unreachable"
	ImagePull           ID = "image-pull"
	RegistryStorage     ID = "registry-storage"
	PodsStuckCreating   ID = "pods-stuck-creating"
	KubeletStats        ID = "kubelet-stats-failing"
	PodCrashLoop        ID = "pod-crashloop"
	OperatorUnhealthy   ID = "operator-unhealthy"
)

// RouterVetoes are the findings under which a router restart cannot help.
var RouterVetoes = []ID{AppsDNSMissing, ProxyBlocksRoutes, RouteCertificate, CloudLBFailed, RouterUnschedulable, NetworkNotReady, AggregatedAPIDown}

// needs says what a rule has to see.
type needs int

const (
	bastion needs = iota // it works without the API
	either               // it has signs of both sorts
	api
)

// A rule returns its finding, or nil.
type rule struct {
	id    ID
	needs needs
	check func(*exam) *Finding
}

// rules are in the order in which things depend on each other, which is the ranking unless one
// finding says that it explains another. The fallback, operator-unhealthy, runs after them all.
var rules = []rule{
	{"clock-skew", either, clockSkew},
	{"ignition-expired", bastion, ignitionExpired},
	{APIDNSMissing, bastion, apiDNSMissing},
	{"lb-port-closed", bastion, portClosed},
	{"mirror-unusable", bastion, mirrorUnusable},
	{CredentialsRejected, bastion, credentialsRejected},
	{APIUnreachable, bastion, apiUnreachable},
	{"bootstrap-in-lb", bastion, bootstrapInLB},

	{"bad-hostname", either, badHostname},
	{CSRPending, api, csrPending},
	{CSRHeld, api, csrHeld},
	{NodesMissing, api, nodesMissing},
	{CloudTaint, api, cloudTaint},
	{NetworkNotReady, api, networkNotReady},
	{NodeNotReady, api, nodeNotReady},
	{"node-pressure", api, nodePressure},

	{EtcdSlow, api, etcdSlow},
	{StaticPodStuck, api, staticPodStuck},
	{AggregatedAPIDown, api, aggregatedAPIDown},
	{"rendered-config-missing", api, renderedConfigMissing},
	{"dns-service-ip-taken", api, dnsServiceIPTaken},

	{RouterUnschedulable, api, routerUnschedulable},
	{CloudLBFailed, api, cloudLBFailed},
	{AppsDNSMissing, either, appsDNSMissing},
	{ProxyBlocksRoutes, api, proxyBlocksRoutes},
	{RouteCertificate, api, routeCertificate},
	{RouterLBMismatch, api, routerLBMismatch},
	{RoutesUnreachable, api, routesUnreachable},

	{ImagePull, api, imagePull},
	{RegistryStorage, api, registryStorage},
	{"pvc-unbound", api, claimUnbound},
	{"volume-zone-conflict", api, volumeZoneConflict},
	{"pod-creation-blocked", api, podCreationBlocked},
	{PodsStuckCreating, api, podsStuckCreating},
	{KubeletStats, api, kubeletStatsFailing},
	{PodCrashLoop, api, podCrashLoop},
}

// IDs lists every finding, in the order of ranking.
func IDs() []string {
	ids := make([]string, 0, len(rules)+1)
	for _, r := range rules {
		ids = append(ids, string(r.id))
	}
	return append(ids, string(OperatorUnhealthy))
}

// SeenWithoutAPI reports a finding whose absence means something while the API is away.
func SeenWithoutAPI(id ID) bool {
	return slices.ContainsFunc(rules, func(r rule) bool { return r.id == id && r.needs == bastion })
}

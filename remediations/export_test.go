package remediations

// Package status imports this one, so the histories that drive it live in the external test package.
var (
	Claim       = claim
	Review      = review
	Founding    = founding
	NewRouter   = router
	Ingress     = ingress
	Probe       = probe
	RouterKinds = routerKinds
)

const (
	ActWithin   = actWithin
	CanaryFails = canaryFails
)

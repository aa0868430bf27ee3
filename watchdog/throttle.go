package watchdog

import (
	"time"

	"github.com/cenkalti/backoff/v4"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/ocp-watchdog/ocp-watchdog/internal/wait"
)

// A throttle bounds the approvals under way. A failure drops it to one at a time, after a pause;
// each success then allows one more.
type throttle struct {
	running, limit int
	notBefore      time.Time
	pauses         *backoff.ExponentialBackOff
	// complained is when a failure was last reported.
	complained time.Time
}

func newThrottle() throttle {
	return throttle{limit: mostInFlight, pauses: wait.Backoff(1500 * time.Millisecond)}
}

func (t *throttle) reset() {
	t.limit, t.notBefore = mostInFlight, time.Time{}
	t.pauses.Reset()
}

func (t *throttle) succeeded() {
	t.limit = min(t.limit+1, mostInFlight)
	t.pauses.Reset()
}

func (t *throttle) failed(err error, now time.Time) {
	t.limit = 1
	if now.Before(t.notBefore) {
		return // one pause for all that were under way
	}
	asked, _ := apierrors.SuggestsClientDelay(err)
	t.notBefore = now.Add(max(t.pauses.NextBackOff(), min(time.Duration(asked)*time.Second, 30*time.Second)))
}

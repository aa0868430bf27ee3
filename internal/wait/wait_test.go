package wait

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestSleep(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), 90*time.Minute)
		defer cancel()
		wake := NewSignal()
		wake.Raise()
		wake.Raise() // two raises are one wake
		for _, want := range []time.Duration{0, time.Hour, 30 * time.Minute} {
			began := time.Now()
			if woken := Sleep(ctx, time.Hour, wake); woken != (want == 0) || time.Since(began) != want {
				t.Errorf("woken %v after %s, want %s", woken, time.Since(began), want)
			}
		}
	})
}

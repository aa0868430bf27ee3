package remediations

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"net/http"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/ocp-watchdog/ocp-watchdog/internal/event"
	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
	"github.com/ocp-watchdog/ocp-watchdog/internal/live"
)

const readTimeout = 45 * time.Second

var errOvertaken = errors.New("the guards no longer pass")

// claim is the pure half of an attempt: it enters the plan in the ledger. jitter, from 0 to 1,
// only ever lengthens the backoff.
func claim(plan Plan, in *Situation, id string, jitter float64) ledger.Attempt {
	wait := spacing(lookUp(plan.Remedy).settings(&in.Config.Remediations).Backoff, plan.Attempts+1)
	a := ledger.Attempt{
		ID: id, At: in.Snapshot.Now, Finding: plan.Finding, Target: plan.target,
		Deadline: in.Snapshot.Now.Add(wait + time.Duration(float64(wait)*jitter/10)),
	}
	in.Ledger.Attempts[string(plan.Remedy)] = append(in.Ledger.Attempts[string(plan.Remedy)], a)
	return a
}

// reread is the situation with the ledger and the remedy's kinds read live. The ledger was read
// first, so whatever another watchdog does after these reads makes our write conflict.
func (r *remedy) reread(ctx context.Context, session *live.Session, in Situation, l *ledger.Ledger, namespace string) *Situation {
	in.Ledger, in.Snapshot = *l, session.Reread(ctx, in.Snapshot, namespace, r.kinds...)
	return &in
}

// Apply makes the attempt that Decide allowed: it passes the guards again on live reads, claims the
// attempt, acts, and records that it did. It returns what happened, which may be nothing.
func Apply(ctx context.Context, session *live.Session, plan Plan, in Situation) []event.Event {
	if plan.Remedy == RemoveBootstrap {
		return applyBootstrap(ctx, &in)
	}
	r := lookUp(plan.Remedy)
	e := event.Event{Type: event.Remediation, Remedy: string(r.name), Finding: plan.Finding}
	fail := func(outcome event.Outcome, format string, args ...any) []event.Event {
		e.Outcome, e.Level, e.Message = outcome, event.Error, fmt.Sprintf(string(r.name)+": "+format, args...)
		return []event.Event{e}
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	if r.verify != nil {
		if err := r.verify(ctx, session); err != nil {
			return fail(event.Held, "%v", err)
		}
	}
	var attempt ledger.Attempt
	var decided time.Time
	err := ledger.Update(ctx, session.Core, func(l *ledger.Ledger) error {
		now := r.reread(ctx, session, in, l, plan.target.Namespace)
		again := Decide(r.name, now)
		if again.Guard == stale {
			return errors.New("the cluster cannot be read live")
		}
		if again.Guard != "" || again.target.UID != plan.target.UID {
			return errOvertaken
		}
		plan, decided, attempt = again, time.Now(), claim(again, now, rand.Text(), mathrand.Float64())
		return nil
	})
	if errors.Is(err, errOvertaken) {
		return nil
	} else if err != nil {
		return fail(event.Held, "no action without a claim: %v", err)
	}

	// A claim that is made is carried out, even if the watchdog is being stopped.
	ctx = context.WithoutCancel(ctx)
	actCtx, cancelAct := context.WithDeadline(ctx, decided.Add(actWithin))
	defer cancelAct()
	e.Attempt, e.Object, e.Node = plan.Attempts+1, attempt.Target.Name, attempt.Target.Node
	switch err := r.act(actCtx, session, attempt.Target); {
	case refused(err):
		amend(ctx, session, r.name, attempt.ID, nil)
		return fail(event.Refused, "the API refused, which costs no attempt: %v", err)
	case err != nil:
		return fail(event.Failed, "attempt %d may or may not have been made: %v", e.Attempt, err)
	}
	amend(ctx, session, r.name, attempt.ID, func(a *ledger.Attempt) { a.Outcome = event.Acted })
	e.Outcome, e.ForGood = event.Acted, r.name.Answers(in.Report).ForGood
	e.Message = fmt.Sprintf("%s: %s %s to %s (attempt %d of %d)", r.name, r.did, e.Object, plan.Action, e.Attempt, plan.MaxAttempts)
	about := corev1.ObjectReference{
		APIVersion: "v1", Kind: "Pod", Namespace: attempt.Target.Namespace, Name: e.Object, UID: types.UID(attempt.Target.UID),
	}
	if about.UID == "" {
		about = corev1.ObjectReference{APIVersion: "imageregistry.operator.openshift.io/v1", Kind: "Config", Name: registryConfig}
		e.Message = fmt.Sprintf("%s: %s %s (attempt %d of %d)", r.name, r.did, e.Object, e.Attempt, plan.MaxAttempts)
	}
	session.Announce(ctx, about, "WatchdogRemediation", e.Message)
	return []event.Event{e}
}

// refused reports an answer that proves that nothing was done.
func refused(err error) bool {
	status, ok := errors.AsType[*apierrors.StatusError](err)
	return ok && status.ErrStatus.Code >= http.StatusBadRequest && status.ErrStatus.Code < http.StatusInternalServerError
}

// amend changes a bare claim, or with nil withdraws it. If this fails, review settles the claim later.
func amend(ctx context.Context, session *live.Session, name Name, id string, change func(*ledger.Attempt)) {
	ctx, cancel := context.WithTimeout(ctx, actWithin)
	defer cancel()
	_ = ledger.Update(ctx, session.Core, func(l *ledger.Ledger) error {
		attempts := l.Attempts[string(name)]
		i := slices.IndexFunc(attempts, func(a ledger.Attempt) bool { return a.ID == id && a.Outcome == "" })
		switch {
		case i < 0:
			return errOvertaken
		case change == nil:
			l.Attempts[string(name)] = slices.Delete(attempts, i, i+1)
		default:
			change(&attempts[i])
		}
		return nil
	})
}

// Record writes down what came of the last attempt, or refills the budget.
func Record(ctx context.Context, session *live.Session, name Name, in Situation) []event.Event {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	var e *event.Event
	err := ledger.Update(ctx, session.Core, func(l *ledger.Ledger) error {
		attempts := l.Attempts[string(name)]
		if len(attempts) == 0 {
			return errOvertaken
		}
		attempts, e = review(name, lookUp(name).reread(ctx, session, in, l, attempts[len(attempts)-1].Target.Namespace))
		if e == nil {
			return errOvertaken
		}
		l.Attempts[string(name)] = attempts
		if len(attempts) == 0 {
			delete(l.Attempts, string(name))
		}
		return nil
	})
	switch {
	case errors.Is(err, errOvertaken):
		return nil
	case err != nil:
		e = &event.Event{Type: event.Remediation, Remedy: string(name), Outcome: event.Held, Level: event.Error, Message: fmt.Sprintf("%s: %v", name, err)}
	}
	return []event.Event{*e}
}

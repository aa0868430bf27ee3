package live

import (
	"context"
	"errors"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/watch"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
)

// listWatch gives an informer cut-down objects, and ends it at the first error.
type listWatch struct {
	src     source
	session *Session
	confirm func(context.Context) error
	fail    context.CancelCauseFunc
	// open reports that a watch has begun, or has ended before its time.
	open chan bool
	// The informer calls from one goroutine at a time.
	listed bool
	due    time.Time
}

var errRelist = errors.New("the watch cannot go on")

func (l *listWatch) IsWatchListSemanticsUnSupported() bool { return true }

func (l *listWatch) List(o metav1.ListOptions) (runtime.Object, error) {
	return l.ListWithContext(context.Background(), o)
}

func (l *listWatch) Watch(o metav1.ListOptions) (watch.Interface, error) {
	return l.WatchWithContext(context.Background(), o)
}

func (l *listWatch) ListWithContext(ctx context.Context, _ metav1.ListOptions) (runtime.Object, error) {
	list, err := &metav1.List{}, errRelist
	if !l.listed {
		l.listed = true
		list.ResourceVersion, err = l.src.each(ctx, func(o runtime.Object) {
			list.Items = append(list.Items, runtime.RawExtension{Object: wrap(o)})
		})
	}
	if err != nil {
		l.fail(err)
	}
	return list, err
}

func (l *listWatch) WatchWithContext(ctx context.Context, options metav1.ListOptions) (watch.Interface, error) {
	// A watch that ended early may have ended because another cluster now has this address.
	if time.Now().Before(l.due) {
		if err := l.confirm(ctx); err != nil {
			l.fail(err)
			return nil, err
		}
	}
	options.FieldSelector = l.src.fields
	if l.session.http1.Load() && l.src.kind == cluster.KindCSR {
		options.TimeoutSeconds = new(int64(15))
	}
	length := time.Duration(*options.TimeoutSeconds) * time.Second
	l.due = time.Now().Add(length)
	overdue := time.AfterFunc(length+patience, func() { l.fail(errSilent) })
	inner, err := l.src.watch(ctx, options)
	if err != nil {
		overdue.Stop()
		l.fail(err)
		return nil, err
	}
	out := make(chan watch.Event)
	proxy := watch.NewProxyWatcher(out)
	go func(due time.Time) {
		defer close(out)
		defer overdue.Stop()
		defer inner.Stop()
		l.relay(ctx, inner, out, proxy.StopChan(), due)
	}(l.due)
	return proxy, nil
}

var errSilent = errors.New("the connection went silent")

func (l *listWatch) relay(ctx context.Context, in watch.Interface, out chan<- watch.Event, stop <-chan struct{}, due time.Time) {
	report := func(open bool) {
		select {
		case l.open <- open:
		case <-ctx.Done():
		}
	}
	began := time.Now()
	report(true)
	for e := range in.ResultChan() {
		if e.Type == watch.Error {
			l.fail(apierrors.FromObject(e.Object))
			return
		}
		e.Object = wrap(e.Object)
		select {
		case out <- e:
		case <-stop:
			return
		}
	}
	switch {
	case time.Since(began) < 2*time.Second:
		l.fail(errRelist) // the informer would take this for an error, and back off unseen
	case time.Now().Before(due):
		report(false)
	}
}

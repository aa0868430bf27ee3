package live

import (
	"context"
	"sync"
	"time"

	"k8s.io/apimachinery/pkg/api/meta"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/client-go/tools/cache"

	"github.com/ocp-watchdog/ocp-watchdog/internal/cluster"
	"github.com/ocp-watchdog/ocp-watchdog/internal/wait"
)

// A feed keeps one kind current with an informer. An informer hides its failures and retries at
// its own slow pace, so each one here lives only until its first failure: that is what makes the
// kind's state exact.
type feed struct {
	kind cluster.Kind
	// changed is told the name of an object that changed, or "" when the state did.
	changed func(name string)
	// wake cuts a backoff short.
	wake wait.Signal

	mu    sync.Mutex
	state cluster.State
	store cache.Store
	// view is the store's content, sorted; nil after a change.
	view func(*cluster.Snapshot)
}

// entry is what an informer stores in place of an API object.
type entry struct {
	namespace, name, version string
	object                   cluster.Object
}

func wrap(o runtime.Object) *entry {
	m, err := meta.Accessor(o)
	if err != nil {
		return &entry{}
	}
	_, slim := cluster.Convert(o)
	return &entry{m.GetNamespace(), m.GetName(), m.GetResourceVersion(), slim}
}

func (e *entry) GetObjectKind() schema.ObjectKind { return schema.EmptyObjectKind }
func (e *entry) DeepCopyObject() runtime.Object   { return e } // entries are immutable
func (e *entry) GetObjectMeta() metav1.Object {
	return &metav1.ObjectMeta{Namespace: e.namespace, Name: e.name, ResourceVersion: e.version}
}

// fill puts the kind into a snapshot. Only a kind that has changed is copied, and only once.
func (f *feed) fill(s *cluster.Snapshot) {
	f.mu.Lock()
	defer f.mu.Unlock()
	s.States[f.kind] = f.state
	if f.store == nil {
		return
	}
	if f.view == nil {
		items := f.store.List()
		objects := make([]cluster.Object, 0, len(items))
		for _, item := range items {
			if e, ok := item.(*entry); ok && e.object != nil {
				objects = append(objects, e.object)
			}
		}
		f.view = cluster.Prepare(f.kind, objects)
	}
	f.view(s)
}

func (f *feed) current() cluster.State {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.state
}

// set records a state. A kind that was once seen keeps its objects, as stale, until it is seen again.
func (f *feed) set(state cluster.State, store cache.Store) {
	f.mu.Lock()
	switch {
	case state == cluster.Absent || store != nil:
		f.store, f.view = store, nil
	case state == cluster.Unknown && f.store != nil:
		state = cluster.Stale
	}
	same := f.state == state && store == nil
	f.state = state
	f.mu.Unlock()
	if !same {
		f.changed("")
	}
}

func (f *feed) touch(object any) {
	f.mu.Lock()
	f.view = nil
	f.mu.Unlock()
	name, _ := cache.DeletionHandlingObjectToName(object)
	f.changed(name.Name)
}

// has reports whether the kind, as last seen, holds an object of this name.
func (f *feed) has(name string) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.store == nil {
		return false
	}
	_, exists, _ := f.store.GetByKey(name)
	return exists
}

// follow runs one informer until it fails, and returns why.
func (f *feed) follow(ctx context.Context, link *link, src source, crds *feed) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	lw := &listWatch{src: src, session: link.session, confirm: link.confirm, fail: fail, open: make(chan bool)}
	store, informer := cache.NewInformerWithOptions(cache.InformerOptions{
		ListerWatcher: lw, ObjectType: &entry{}, MinWatchTimeout: 30 * time.Minute,
		Handler: cache.ResourceEventHandlerFuncs{AddFunc: f.touch, DeleteFunc: f.touch, UpdateFunc: func(_, o any) { f.touch(o) }},
	})
	go informer.RunWithContext(ctx)
	synced, open := informer.HasSyncedChecker().Done(), false
	for {
		select {
		case <-ctx.Done():
			err := context.Cause(ctx)
			state := stateAfter(err)
			// "There is none" is grounds for a write, so a 404 is not believed of a kind that must be there.
			if state == cluster.Absent && (src.provider == "" || crds.has(src.provider) || f.current() == cluster.Stale && crds.current() != cluster.Fresh) {
				state = cluster.Unknown
			}
			f.set(state, nil)
			return err
		case <-synced:
			synced = nil
		case open = <-lw.open:
		}
		if open && synced == nil {
			f.set(cluster.Fresh, store)
		} else if synced == nil {
			f.set(cluster.Unknown, nil)
		}
	}
}

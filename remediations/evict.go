package remediations

import (
	"context"
	"encoding/json"

	policyv1 "k8s.io/api/policy/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/ocp-watchdog/ocp-watchdog/internal/ledger"
	"github.com/ocp-watchdog/ocp-watchdog/internal/live"
)

// evict goes through the Eviction API, which honours disruption budgets where a delete does not.
// The UID keeps it from hitting a new pod of the same name. The typed client would retry a refusal
// for minutes, long after the guards were passed, so the request is made by hand.
func evict(ctx context.Context, session *live.Session, pod ledger.Target) error {
	body, err := json.Marshal(policyv1.Eviction{
		TypeMeta:      metav1.TypeMeta{APIVersion: "policy/v1", Kind: "Eviction"},
		ObjectMeta:    metav1.ObjectMeta{Namespace: pod.Namespace, Name: pod.Name},
		DeleteOptions: metav1.NewPreconditionDeleteOptions(pod.UID),
	})
	if err != nil {
		return err
	}
	return session.Core.RESTClient().Post().Namespace(pod.Namespace).Resource("pods").Name(pod.Name).SubResource("eviction").
		SetHeader("Content-Type", runtime.ContentTypeJSON).Body(body).MaxRetries(0).Do(ctx).Error()
}

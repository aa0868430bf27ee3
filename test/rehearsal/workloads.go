package rehearsal

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	appsv1 "k8s.io/api/apps/v1"
	corev1 "k8s.io/api/core/v1"
	policyv1 "k8s.io/api/policy/v1"
	"k8s.io/apimachinery/pkg/api/equality"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/intstr"
)

const (
	routerNamespace = "openshift-ingress"
	routerLabel     = "ingresscontroller.operator.openshift.io/deployment-ingresscontroller"
	deploymentLabel = "rehearsal/deployment"
)

// workloads plays the controllers, the scheduler and the kubelets' handling of pods, for every
// Deployment in the cluster.
type workloads struct {
	*Cluster
	made     int
	stuck    map[types.UID]bool
	stopping map[types.UID]time.Time
}

// Deployment is a workload that the rehearsal will run.
func Deployment(name string, replicas int32) *appsv1.Deployment {
	labels := map[string]string{deploymentLabel: name}
	return &appsv1.Deployment{ObjectMeta: named(name), Spec: appsv1.DeploymentSpec{
		Replicas: &replicas, Selector: &metav1.LabelSelector{MatchLabels: maps.Clone(labels)},
		Template: corev1.PodTemplateSpec{ObjectMeta: metav1.ObjectMeta{Labels: labels}, Spec: corev1.PodSpec{
			NodeSelector: map[string]string{workerLabel: ""}, Containers: []corev1.Container{{Name: "main", Image: "registry.example.test/" + name}},
		}},
	}}
}

// deployRouters is the ingress operator's doing.
func (c *Cluster) deployRouters(ctx context.Context) error {
	d := Deployment("router-default", int32(min(c.Masters, 2)))
	d.Spec.Template.Labels[routerLabel], d.Spec.Template.Spec.HostNetwork = "default", true
	err := create(ctx, c.Kube.AppsV1().Deployments(routerNamespace), d)
	if err == nil && c.Masters > 1 {
		err = create(ctx, c.Kube.PolicyV1().PodDisruptionBudgets(routerNamespace), &policyv1.PodDisruptionBudget{
			ObjectMeta: d.ObjectMeta, Spec: policyv1.PodDisruptionBudgetSpec{Selector: d.Spec.Selector, MaxUnavailable: new(intstr.FromInt32(1))},
		})
	}
	return err
}

func readyNodes(list *corev1.NodeList) []corev1.Node {
	return slices.DeleteFunc(list.Items, func(n corev1.Node) bool {
		return !slices.ContainsFunc(n.Status.Conditions, func(c corev1.NodeCondition) bool {
			return c.Type == corev1.NodeReady && c.Status == corev1.ConditionTrue
		})
	})
}

func serving(p corev1.Pod) bool {
	return p.DeletionTimestamp == nil && p.Status.Phase == corev1.PodRunning
}

// ServingRouters lists the router pods that are Ready and not terminating.
func (p *ControlPlane) ServingRouters(ctx context.Context) ([]corev1.Pod, error) {
	list, err := p.Kube.CoreV1().Pods(routerNamespace).List(ctx, metav1.ListOptions{})
	if err != nil {
		return nil, err
	}
	return slices.DeleteFunc(list.Items, func(p corev1.Pod) bool { return !serving(p) }), nil
}

func (w *workloads) step(ctx context.Context) error {
	deployments, err := w.Kube.AppsV1().Deployments("").List(ctx, metav1.ListOptions{})
	for i := 0; err == nil && i < len(deployments.Items); i++ {
		w.note(w.reconcile(ctx, &deployments.Items[i]))
	}
	return err
}

func (w *workloads) reconcile(ctx context.Context, d *appsv1.Deployment) error {
	// The budget is read before the pods, so that an eviction in between makes its update conflict.
	budget, budgetErr := w.Kube.PolicyV1().PodDisruptionBudgets(d.Namespace).Get(ctx, d.Name, metav1.GetOptions{})
	pods, err := w.Kube.CoreV1().Pods(d.Namespace).List(ctx, metav1.ListOptions{LabelSelector: deploymentLabel + "=" + d.Name})
	if err != nil {
		return err
	}
	status := appsv1.DeploymentStatus{ObservedGeneration: d.Generation}
	var errs []error
	for i, p := range pods.Items {
		if p.DeletionTimestamp == nil {
			status.Replicas++
		}
		if serving(p) {
			status.ReadyReplicas++
		}
		if p.Spec.NodeName == "" {
			errs = append(errs, w.schedule(ctx, &pods.Items[i], pods.Items))
		} else {
			errs = append(errs, w.run(ctx, &pods.Items[i]))
		}
	}
	status.UpdatedReplicas = status.Replicas
	if status.Replicas < *d.Spec.Replicas {
		if err := w.addPod(ctx, d); err != nil {
			status.Conditions = []appsv1.DeploymentCondition{{
				Type: appsv1.DeploymentReplicaFailure, Status: corev1.ConditionTrue, Reason: "FailedCreate", Message: err.Error(),
				LastTransitionTime: d.CreationTimestamp,
			}}
		}
	}
	if !equality.Semantic.DeepEqual(d.Status, status) {
		d.Status = status
		_, err = w.Kube.AppsV1().Deployments(d.Namespace).UpdateStatus(ctx, d, metav1.UpdateOptions{})
	}
	if budgetErr == nil {
		allowed := max(status.ReadyReplicas-*d.Spec.Replicas+budget.Spec.MaxUnavailable.IntVal, 0)
		if s := budget.Status; s.DisruptionsAllowed != allowed || s.CurrentHealthy != status.ReadyReplicas || s.ObservedGeneration != budget.Generation {
			budget.Status = policyv1.PodDisruptionBudgetStatus{
				ObservedGeneration: budget.Generation, DisruptionsAllowed: allowed, CurrentHealthy: status.ReadyReplicas,
				DesiredHealthy: 1, ExpectedPods: *d.Spec.Replicas,
			}
			_, budgetErr = w.Kube.PolicyV1().PodDisruptionBudgets(d.Namespace).UpdateStatus(ctx, budget, metav1.UpdateOptions{})
			errs = append(errs, budgetErr)
		}
	}
	return errors.Join(append(errs, err)...)
}

func (w *workloads) addPod(ctx context.Context, d *appsv1.Deployment) error {
	pod := &corev1.Pod{ObjectMeta: d.Spec.Template.ObjectMeta, Spec: d.Spec.Template.Spec}
	pod.Name = fmt.Sprintf("%s-6c9f-%05d", d.Name, w.made)
	pod.OwnerReferences = []metav1.OwnerReference{{APIVersion: "apps/v1", Kind: "ReplicaSet", Name: d.Name + "-6c9f", UID: d.UID, Controller: new(true)}}
	_, err := w.Kube.CoreV1().Pods(d.Namespace).Create(ctx, pod, metav1.CreateOptions{})
	if err == nil {
		w.made++
	}
	return err
}

// schedule prefers workers, which are idler than masters. A pod on the host's network needs a node
// whose ports are free, and a terminating pod still holds them.
func (w *workloads) schedule(ctx context.Context, pod *corev1.Pod, siblings []corev1.Pod) error {
	list, err := w.Kube.CoreV1().Nodes().List(ctx, metav1.ListOptions{LabelSelector: workerLabel})
	if err != nil {
		return err
	}
	nodes := slices.DeleteFunc(readyNodes(list), func(n corev1.Node) bool {
		return len(n.Spec.Taints) > 0 || n.Spec.Unschedulable || w.Machine(n.Name) == nil ||
			pod.Spec.HostNetwork && slices.ContainsFunc(siblings, func(p corev1.Pod) bool { return p.Spec.NodeName == n.Name })
	})
	if len(nodes) == 0 {
		if len(pod.Status.Conditions) == 0 {
			pod.Status.Conditions = []corev1.PodCondition{{
				Type: corev1.PodScheduled, Status: corev1.ConditionFalse, Reason: corev1.PodReasonUnschedulable,
				Message: "no node has the worker role and free ports", LastTransitionTime: metav1.Now(),
			}}
			_, err = w.Kube.CoreV1().Pods(pod.Namespace).UpdateStatus(ctx, pod, metav1.UpdateOptions{})
		}
		return err
	}
	busy := func(n corev1.Node) int {
		if w.Machine(n.Name).Master {
			return 1
		}
		return 0
	}
	pod.Spec.NodeName = slices.MinFunc(nodes, func(a, b corev1.Node) int { return cmp.Or(busy(a)-busy(b), strings.Compare(a.Name, b.Name)) }).Name
	return w.Kube.CoreV1().Pods(pod.Namespace).Bind(ctx, &corev1.Binding{
		ObjectMeta: named(pod.Name), Target: corev1.ObjectReference{Name: pod.Spec.NodeName},
	}, metav1.CreateOptions{})
}

// run is the kubelet's part: it starts a pod's process, and lets a deleted one drain before it goes.
func (w *workloads) run(ctx context.Context, pod *corev1.Pod) error {
	pods, machine := w.Kube.CoreV1().Pods(pod.Namespace), w.Machine(pod.Spec.NodeName)
	switch {
	case pod.DeletionTimestamp != nil:
		w.stopping[pod.UID] = cmp.Or(w.stopping[pod.UID], time.Now())
		if time.Since(w.stopping[pod.UID]) < 4*w.Pace {
			return nil
		}
		w.mu.Lock()
		if r := w.routers[string(pod.UID)]; r != nil {
			r.stop()
			delete(w.routers, string(pod.UID))
		}
		w.mu.Unlock()
		return pods.Delete(ctx, pod.Name, *metav1.NewDeleteOptions(0))
	case pod.Status.Phase == corev1.PodRunning || w.stuck[pod.UID]:
		return nil
	case machine.RuntimeStuck.CompareAndSwap(true, false):
		w.stuck[pod.UID] = true
		pod.Status.ContainerStatuses = []corev1.ContainerStatus{{
			Name: "main", State: corev1.ContainerState{Waiting: &corev1.ContainerStateWaiting{Reason: "ContainerCreating"}},
		}}
	default:
		if err := w.startProcess(pod, machine); err != nil {
			return err
		}
		pod.Status.Phase, pod.Status.HostIP = corev1.PodRunning, machine.IP
		pod.Status.Conditions = append(pod.Status.Conditions, corev1.PodCondition{
			Type: corev1.PodReady, Status: corev1.ConditionTrue, LastTransitionTime: metav1.Now(),
		})
	}
	_, err := pods.UpdateStatus(ctx, pod, metav1.UpdateOptions{})
	return err
}

func (w *workloads) startProcess(pod *corev1.Pod, machine *Machine) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if pod.Labels[routerLabel] == "" || w.routers[string(pod.UID)] != nil {
		return nil
	}
	r, err := w.startRouter(machine)
	if err == nil {
		w.routers[string(pod.UID)] = r
	}
	return err
}

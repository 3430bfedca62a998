package validate

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"sigs.k8s.io/kustomize/api/krusty"
	"sigs.k8s.io/kustomize/kyaml/filesys"

	"github.com/lastmile-fn/lastmile/internal/fn/fntest"
	"github.com/lastmile-fn/lastmile/internal/kube/object"
	"github.com/lastmile-fn/lastmile/internal/kube/workload"
	"github.com/lastmile-fn/lastmile/internal/yamlnode"
)

// target is what a field names: "APIVERSION KIND", and the keys beside the field that say so.
type target struct{ kind, beside string }

var (
	secret       = target{kind: "v1 Secret"}
	configMap    = target{kind: "v1 ConfigMap"}
	coreService  = target{kind: "v1 Service"}
	account      = target{kind: "v1 ServiceAccount"}
	node         = target{kind: "v1 Node"}
	corePod      = target{kind: "v1 Pod"}
	claim        = target{kind: "v1 PersistentVolumeClaim"}
	volume       = target{kind: "v1 PersistentVolume"}
	csiDriver    = target{kind: "storage.k8s.io/v1 CSIDriver"}
	storageClass = target{kind: "storage.k8s.io/v1 StorageClass"}
	gateway      = target{kind: gatewayV1 + " Gateway"}
	byGroup      = target{"a.test/v1 Widget", "group: a.test, kind: Widget"}
	byAPIGroup   = target{"a.test/v1 Widget", "apiGroup: a.test, kind: Widget"}
	byAPIVersion = target{"apps/v1 Deployment", "apiVersion: apps/v1, kind: Deployment"}
)

// builtInTargets says what the name fields of the built-in kinds refer to, by the end of "KIND.PATH". The longest end counts.
var builtInTargets = map[string]target{
	"secretRef.name": secret, "SecretRef.name": secret, "secretKeyRef.name": secret, "secret.name": secret, "secretName": secret, "ecrets.*.name": secret,
	"configMap.name": configMap, "configMapRef.name": configMap, "configMapKeyRef.name": configMap,
	"service.name": coreService, "serviceName": coreService, "Endpoints.metadata.name": coreService,
	"serviceAccount": account, "serviceAccountName": account, "serviceAccount.name": account,
	"nodeName": node, "forNodes.*.name": node, "CSINode.metadata.name": node,
	"podName": corePod, "pod.name": corePod,
	"claimName": claim, "claimRef.name": claim,
	"spec.volumeName": volume, "persistentVolumeName": volume,
	"csi.driver": csiDriver, "attacher": csiDriver, "provisioner": csiDriver, "driverName": csiDriver, "drivers.*.name": csiDriver,
	"storageClassName": storageClass,

	"dataSource.name": byAPIGroup, "dataSourceRef.name": byAPIGroup, "backend.resource.name": byAPIGroup, "Backend.resource.name": byAPIGroup,
	"parameters.name": byAPIGroup, "controllerRef.name": byAPIGroup,
	"ownerReferences.*.name": byAPIVersion, "scaleTargetRef.name": byAPIVersion, "describedObject.name": byAPIVersion, "targetRef.name": byAPIVersion,

	"parentRef.name":            {"v1 Service", `group: "", resource: services`},
	"resourceNames.*":           {"v1 Secret", `apiGroups: [""], resources: [secrets]`},
	"roleRef.name":              {rbacV1 + " ClusterRole", "apiGroup: " + rbacGroup + ", kind: ClusterRole"},
	"subjects.*.name":           {"v1 ServiceAccount", "kind: ServiceAccount"},
	"metadata.namespace":        {kind: "v1 Namespace"},
	"namespaces.*":              {kind: "v1 Namespace"},
	"glusterfs.endpoints":       {kind: "v1 Endpoints"},
	".Service.metadata.name":    {kind: "v1 Endpoints"},
	"clusterTrustBundle.name":   {kind: "certificates.k8s.io/v1 ClusterTrustBundle"},
	"deviceClassName":           {kind: "resource.k8s.io/v1 DeviceClass"},
	"resourceClaimName":         {kind: "resource.k8s.io/v1 ResourceClaim"},
	"resourceClaimTemplateName": {kind: "resource.k8s.io/v1 ResourceClaimTemplate"},
	"ingressClassName":          {kind: "networking.k8s.io/v1 IngressClass"},
	"leaseName":                 {kind: "coordination.k8s.io/v1 Lease"},
	"runtimeClassName":          {kind: "node.k8s.io/v1 RuntimeClass"},
	"volumeAttributesClassName": {kind: "storage.k8s.io/v1 VolumeAttributesClass"},
	"priorityClassName":         {kind: "scheduling.k8s.io/v1 PriorityClass"},
	"podGroupName":              {kind: "scheduling.k8s.io/v1beta1 PodGroup"},
	"workloadName":              {kind: "scheduling.k8s.io/v1beta1 Workload"},

	"parentCompositePodGroupName":                      {kind: "scheduling.k8s.io/v1alpha3 CompositePodGroup"},
	"priorityLevelConfiguration.name":                  {kind: "flowcontrol.apiserver.k8s.io/v1 PriorityLevelConfiguration"},
	"MutatingAdmissionPolicyBinding.spec.policyName":   {kind: admissionGroup + "/v1 MutatingAdmissionPolicy"},
	"ValidatingAdmissionPolicyBinding.spec.policyName": {kind: admissionGroup + "/v1 ValidatingAdmissionPolicy"},
}

// notReferences lists by reason the other name fields: as "GoType.key", "*.key", or a whole kind.
var notReferences = map[string]string{
	"a request that is not stored": "Binding LocalSubjectAccessReview SelfSubjectAccessReview SelfSubjectRulesReview SubjectAccessReview TokenRequest",
	"a record of the past":         "Event",
	"the name of the object itself, or of a part of it": `ObjectMeta.name ObjectMeta.generateName CompositePodGroupTemplate.name Container.name ContainerPort.name
		CounterSet.name CustomResourceColumnDefinition.name CustomResourceDefinitionNames.shortNames CustomResourceDefinitionVersion.name Device.name
		DeviceDerivedAttribute.name DeviceRequest.name DeviceSubRequest.name EndpointPort.name EnvVar.name EphemeralContainerCommon.name
		MatchCondition.name MutatingWebhook.name PodGroupResourceClaim.name PodGroupTemplate.name PodResourceClaim.name PodSchedulingGate.name ResourcePool.name
		ServicePort.name ValidatingWebhook.name Variable.name Volume.name WorkloadPodGroupResourceClaim.name`,
	"a part of an object": `*.containerName *.targetContainerName *.poolName FileKeySelector.volumeName JSONSchemaProps.$ref ResourceClaim.name
		ServiceBackendPort.name VolumeDevice.name VolumeMount.name WorkloadReference.templateName`,
	"the namespace of a reference": "*.namespace *.secretNamespace *.endpointsNamespace",
	"a program that has no object": `*.schedulerName *.signerName *.loadBalancerClass EvictionResponder.name DeviceTaintSelector.driver FlexPersistentVolumeSource.driver
		FlexVolumeSource.driver OpaqueDeviceConfiguration.driver ResourcePoolStatusRequestSpec.driver ResourceSliceSpec.driver`,
	"a user or a group": "*.runAsUserName *.username GroupSubject.name UserSubject.name",
	"a metric or a resource": `*.extendedResourceName *.resourceName *.scopeName ContainerResourceMetricSource.name MetricIdentifier.name
		ResourceMetricSource.name`,
	"outside the cluster's API": `*.datasetName *.diskName *.externalName *.hostname *.hostnames *.initiatorName *.pdName *.shareName *.storagePolicyName
		*.volumeNamespace ForZone.name GRPCAction.service HTTPHeader.name ImageVolumeSource.reference PodDNSConfigOption.name PodOS.name Sysctl.name
		ScaleIOPersistentVolumeSource.volumeName ScaleIOVolumeSource.volumeName StorageOSPersistentVolumeSource.volumeName StorageOSVolumeSource.volumeName`,
	"an object of a custom kind":                 "*.gmsaCredentialSpecName",
	"a reference that TestAdmissionParams tries": "ParamRef.name",
}

// referenceCase is an object, "APIVERSION KIND", with one reference.
type referenceCase struct {
	from string
	// path is dotted, with "*" for the items of a list and "~" for a dot in a key.
	path string
	to   target
}

// builtInCases has a case for each reference in the Go types, and fails for a name field that is not accounted for.
func builtInCases(t *testing.T) []referenceCase {
	t.Helper()
	excuses := strings.Fields(strings.Join(slices.Collect(maps.Values(notReferences)), " "))
	var cases []referenceCase
	used := map[string]bool{}
	for _, field := range builtInNameFields(t) {
		var end string
		for suffix := range builtInTargets {
			if strings.HasSuffix("."+field.kind+"."+field.path, suffix) && len(suffix) > len(end) {
				end = suffix
			}
		}
		_, key, _ := strings.Cut(field.declaration, ".")
		excuse := slices.IndexFunc(excuses, func(e string) bool { return e == field.declaration || e == "*."+key })
		switch {
		case slices.Contains(excuses, field.kind):
			used[field.kind] = true
		case end != "":
			used[end] = true
			cases = append(cases, referenceCase{field.apiVersion + " " + field.kind, field.path, builtInTargets[end]})
		case excuse >= 0:
			used[excuses[excuse]] = true
		default:
			t.Errorf("%s %s (%s) is in neither builtInTargets nor notReferences", field.kind, field.path, field.declaration)
		}
	}
	for _, entry := range slices.AppendSeq(excuses, maps.Keys(builtInTargets)) {
		if !used[entry] {
			t.Errorf("%s fits no field", entry)
		}
	}
	return cases
}

// untypedCases has the references that no Go type of Kubernetes shows.
func untypedCases() []referenceCase {
	const (
		classAnnotation = "metadata.annotations.volume~beta~kubernetes~io/storage-class"
		class           = "storage.k8s.io/v1 StorageClass"
	)
	cases := []referenceCase{
		{"v1 Secret", "metadata.annotations.kubernetes~io/service-account~name", account},
		{"v1 PersistentVolume", classAnnotation, storageClass},
		{"v1 PersistentVolumeClaim", classAnnotation, storageClass},
		{"v1 Pod", "spec.volumes.*.ephemeral.volumeClaimTemplate." + classAnnotation, storageClass},
		{"apps/v1 StatefulSet", "spec.volumeClaimTemplates.*." + classAnnotation, storageClass},
		{"discovery.k8s.io/v1 EndpointSlice", "metadata.labels.kubernetes~io/service-name", coreService},
		{"v1 ResourceQuota", "spec.scopeSelector.matchExpressions.*.values.*", target{"scheduling.k8s.io/v1 PriorityClass", "scopeName: PriorityClass"}},
		{"v1 ResourceQuota", "spec.scopeSelector.matchExpressions.*.values.*", target{"storage.k8s.io/v1 VolumeAttributesClass", "scopeName: VolumeAttributesClass"}},
		{"a.test/v1 Gadget", "metadata.ownerReferences.*.name", byAPIVersion},
		{gatewayV1 + " GatewayClass", "spec.parametersRef.name", byGroup},
		{gatewayV1 + " Gateway", "spec.gatewayClassName", target{kind: gatewayV1 + " GatewayClass"}},
		{gatewayV1 + " Gateway", "spec.infrastructure.parametersRef.name", byGroup},
		{gatewayV1 + " Gateway", "spec.backendTLS.clientCertificateRef.name", secret},
		{gatewayV1 + " Gateway", "spec.listeners.*.tls.certificateRefs.*.name", secret},
		{gatewayV1 + " Gateway", "spec.listeners.*.tls.frontendValidation.caCertificateRefs.*.name", target{"v1 ConfigMap", `group: "", kind: ConfigMap`}},
		{gatewayV1 + " ListenerSet", "spec.parentRef.name", gateway},
		{gatewayV1 + " ListenerSet", "spec.listeners.*.tls.certificateRefs.*.name", secret},
		{gatewayV1 + " BackendTLSPolicy", "spec.targetRefs.*.name", byGroup},
		{gatewayV1 + " BackendTLSPolicy", "spec.validation.caCertificateRefs.*.name", byGroup},
		{gatewayV1 + " ReferenceGrant", "spec.to.*.name", byGroup},
		{gatewayV1 + " HTTPRoute", "spec.rules.*.filters.*.externalAuth.backendRef.name", coreService},
	}
	for _, kind := range strings.Fields("HTTPRoute GRPCRoute TLSRoute TCPRoute UDPRoute") {
		cases = append(cases, referenceCase{gatewayV1 + " " + kind, "spec.parentRefs.*.name", gateway},
			referenceCase{gatewayV1 + " " + kind, "spec.rules.*.backendRefs.*.name", coreService})
	}
	for _, filter := range []string{"spec.rules.*.filters.*.", "spec.rules.*.backendRefs.*.filters.*."} {
		cases = append(cases, referenceCase{gatewayV1 + " HTTPRoute", filter + "requestMirror.backendRef.name", coreService},
			referenceCase{gatewayV1 + " GRPCRoute", filter + "extensionRef.name", byGroup})
	}
	for _, use := range strings.Fields("controller-expand- controller-modify- controller-publish- node-expand- node-publish- node-stage- provisioner-") {
		cases = append(cases, referenceCase{class, "parameters.csi~storage~k8s~io/" + use + "secret-name", secret})
	}
	for _, key := range strings.Fields(`csi~storage~k8s~io/secret-name csiControllerPublishSecretName csiNodePublishSecretName csiNodeStageSecretName
		csiProvisionerSecretName adminSecretName secretName secretRef userSecretName`) {
		cases = append(cases, referenceCase{class, "parameters." + key, secret})
	}
	for key, to := range map[string]target{
		"ingress~kubernetes~io/auth-secret": secret, "nginx~ingress~kubernetes~io/auth-secret": secret,
		"nginx~ingress~kubernetes~io/auth-tls-secret": secret, "nginx~ingress~kubernetes~io/fastcgi-params-configmap": configMap,
	} {
		cases = append(cases, referenceCase{"networking.k8s.io/v1 Ingress", "metadata.annotations." + key, to})
	}
	return cases
}

func (c referenceCase) field() yamlnode.Path {
	var path yamlnode.Path
	for segment := range strings.SplitSeq(c.path, ".") {
		path = append(path, strings.NewReplacer("*", "0", "~", ".").Replace(segment))
	}
	return path
}

// chart returns the target, which is named "it", and then the object that refers to it.
func (c referenceCase) chart() string {
	from, to, path := strings.Fields(c.from), strings.Fields(c.to.kind), c.field()
	value, beside := "it", c.to.beside
	for _, segment := range slices.Backward(path[1:]) {
		if segment == "0" {
			value = "[" + value + "]"
		} else {
			value, beside = fmt.Sprintf("{%s: %s, %s}", segment, value, beside), ""
		}
	}
	referrer := document(from[0], from[1], "user", path[0]+": "+value)
	switch {
	case c.path == "metadata.name":
		referrer = document(from[0], from[1], "it", "")
	case path[0] == "metadata":
		referrer = document(from[0], from[1], "user, "+value[1:len(value)-1], "")
	}
	return document(to[0], to[1], "it", "") + referrer
}

func TestEachReferenceBreaksAndMends(t *testing.T) {
	for _, c := range append(builtInCases(t), untypedCases()...) {
		chart := c.chart()
		if got := danglingFields(t, scenario{chart: chart, edits: []string{"name: it", "name: other"}}); got != c.field().String() {
			t.Errorf("after the target is renamed: got %q, want %q, in\n%s", got, c.field(), chart)
		}
		mended := func(items []*object.Object) []*object.Object {
			items[2] = items[2].WithField(c.field(), yamlnode.String("other"))
			return items
		}
		if got := danglingFields(t, scenario{chart: chart, edits: []string{"name: it", "name: other"}, change: mended}); got != "" {
			t.Errorf("after the reference is renamed too: got %q in\n%s", got, chart)
		}
	}
}

func TestEachReferenceFieldHasACase(t *testing.T) {
	tried := map[*referenceField]bool{}
	sources := map[int]bool{}
	for _, c := range append(builtInCases(t), untypedCases()...) {
		o := fntest.Objects(t, c.chart())[1]
		s := &subject{Object: o, id: o.ID()}
		s.pod, _ = workload.PodOf(o)
		for i, source := range referenceSources {
			for _, part := range source.partsOf(s) {
				for j, field := range source.fields {
					found := field.read(part, kindsByResource{{Resource: "services"}: "Service"})
					if len(found) > 0 && slices.Equal(found[0].path, c.field()) {
						tried[&source.fields[j]], sources[i] = true, true
					}
				}
			}
		}
	}
	for i, source := range referenceSources {
		for j, field := range source.fields {
			if !sources[i] || !tried[&source.fields[j]] {
				t.Errorf("no case has %s %s.%s", source.kind, source.at, field.path)
			}
		}
	}
}

// Under Kustomize's namePrefix, the rule must report just the references that Kustomize will not bring in line.
func TestFindingsAreWhatKustomizeLeaves(t *testing.T) {
	for _, c := range append(builtInCases(t), untypedCases()...) {
		chart := c.chart()
		built := withNamePrefix(t, chart)
		want := ""
		if built[0].Name() != built[1].Text(c.field()...) {
			want = c.field().String()
		}
		prefixed := func(items []*object.Object) []*object.Object {
			for i, o := range built {
				items[i+1] = withMetadata(items[i+1], "name", o.Name()).WithAnnotation(object.PreviousNamesAnnotation, items[i+1].Name())
			}
			return items
		}
		if got := danglingFields(t, scenario{chart: chart, change: prefixed}); got != want {
			t.Errorf("got %q, want %q, in\n%s", got, want, chart)
		}
	}
}

func withNamePrefix(t *testing.T, stream string) []*object.Object {
	t.Helper()
	files := filesys.MakeFsInMemory()
	for name, content := range map[string]string{"kustomization.yaml": "{resources: [all.yaml], namePrefix: eu-}", "all.yaml": stream} {
		if err := files.WriteFile(name, []byte(content)); err != nil {
			t.Fatal(err)
		}
	}
	built, err := krusty.MakeKustomizer(krusty.MakeDefaultOptions()).Run(files, ".")
	if err != nil {
		t.Fatalf("%v in\n%s", err, stream)
	}
	text, err := built.AsYaml()
	if err != nil {
		t.Fatal(err)
	}
	return fntest.Objects(t, string(text))
}

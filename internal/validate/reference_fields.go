package validate

const (
	admissionGroup   = "admissionregistration.k8s.io"
	flowControlGroup = "flowcontrol.apiserver.k8s.io"
	gatewayGroup     = "gateway.networking.k8s.io"
	networkingGroup  = "networking.k8s.io"
	rbacGroup        = "rbac.authorization.k8s.io"
	resourceGroup    = "resource.k8s.io"
	schedulingGroup  = "scheduling.k8s.io"
	storageGroup     = "storage.k8s.io"
)

// referenceField is a field that holds the name of another object.
type referenceField struct {
	// path is dotted. "*" is each item of a list, "**" is any depth, and a last key with dots is in brackets.
	path string
	// group and kind are the target's, unless the reference gives its own.
	group, kind string
	optional    bool
}

// The values of referenceField.optional.
const (
	needsTarget  = false
	worksWithout = true
)

// referenceSource is a part of a kind that has references.
type referenceSource struct {
	group, kind string
	// at is the path that those of the fields continue.
	at     string
	fields []referenceField
}

// Two values of referenceSource.kind stand for many kinds.
const (
	anyKind = "*"
	// anyPod is each kind that has pods. Its paths start at the pod or its template.
	anyPod = "pods"
)

// referenceSources has every reference that one field makes, but for those that workload.Pod.References finds.
// It holds no map and calls no function, so that it costs nothing at start-up.
var referenceSources = []referenceSource{
	{"", anyKind, "metadata", []referenceField{
		{"ownerReferences.*.name", "", "", needsTarget},
		{"namespace", "", "Namespace", worksWithout}, // a chart's Namespace is deleted where another package owns it
	}},

	{"", anyPod, "spec", []referenceField{
		{"nodeName", "", "Node", needsTarget},
		{"runtimeClassName", "node.k8s.io", "RuntimeClass", needsTarget},
		{"schedulingGroup.podGroupName", schedulingGroup, "PodGroup", needsTarget},
		{"volumes.*.projected.sources.*.clusterTrustBundle.name", "certificates.k8s.io", "ClusterTrustBundle", needsTarget},
	}},
	{"", anyPod, "spec", schedulingReferences},
	{"", anyPod, "spec.volumes.*", volumeReferences},
	{"", anyPod, "spec.volumes.*.ephemeral.volumeClaimTemplate", claimReferences},
	{"apps", "StatefulSet", "spec", []referenceField{{"serviceName", "", "Service", needsTarget}}},
	{"apps", "StatefulSet", "spec.volumeClaimTemplates.*", claimReferences},
	{"batch", "Job", "spec.scheduling", schedulingReferences},
	{"batch", "CronJob", "spec.jobTemplate.spec.scheduling", schedulingReferences},
	{"autoscaling", "HorizontalPodAutoscaler", "spec", []referenceField{
		{"scaleTargetRef.name", "apps", "", needsTarget},
		{"metrics.*.object.describedObject.name", "", "", needsTarget},
	}},
	{schedulingGroup, "Workload", "spec", []referenceField{{"controllerRef.name", "", "", worksWithout}}},
	{schedulingGroup, "Workload", "spec.**", schedulingReferences},
	{schedulingGroup, "PodGroup", "spec", schedulingReferences},
	{schedulingGroup, "PodGroup", "spec", podGroupReferences},
	{schedulingGroup, "CompositePodGroup", "spec", schedulingReferences},
	{schedulingGroup, "CompositePodGroup", "spec", podGroupReferences},
	{"lifecycle.k8s.io", "Eviction", "spec", []referenceField{{"target.pod.name", "", "Pod", needsTarget}}},
	{"lifecycle.k8s.io", "EvictionRequest", "spec", []referenceField{{"target.pod.name", "", "Pod", needsTarget}}},
	{"coordination.k8s.io", "LeaseCandidate", "spec", []referenceField{{"leaseName", "coordination.k8s.io", "Lease", worksWithout}}},
	{"", "Node", "spec", []referenceField{{"configSource.configMap.name", "", "ConfigMap", needsTarget}}},

	{"", "ServiceAccount", "", []referenceField{
		{"imagePullSecrets.*.name", "", "Secret", needsTarget},
		{"secrets.*.name", "", "Secret", needsTarget},
	}},
	{"", "Secret", "metadata", []referenceField{{"annotations[kubernetes.io/service-account.name]", "", "ServiceAccount", needsTarget}}},
	{rbacGroup, "RoleBinding", "", bindingReferences},
	{rbacGroup, "ClusterRoleBinding", "", bindingReferences},
	{"certificates.k8s.io", "PodCertificateRequest", "spec", []referenceField{
		{"nodeName", "", "Node", needsTarget},
		{"podName", "", "Pod", needsTarget},
		{"serviceAccountName", "", "ServiceAccount", needsTarget},
	}},

	{"", "PersistentVolumeClaim", "", claimReferences},
	{"", "PersistentVolume", "metadata", []referenceField{{storageClassAnnotation, storageGroup, "StorageClass", needsTarget}}},
	{"", "PersistentVolume", "spec", volumeReferences},
	{"", "PersistentVolume", "spec", persistentVolumeReferences},
	{storageGroup, "VolumeAttachment", "spec", []referenceField{
		{"attacher", storageGroup, "CSIDriver", needsTarget},
		{"nodeName", "", "Node", needsTarget},
		{"source.persistentVolumeName", "", "PersistentVolume", needsTarget},
	}},
	{storageGroup, "VolumeAttachment", "spec.source.inlineVolumeSpec", volumeReferences},
	{storageGroup, "VolumeAttachment", "spec.source.inlineVolumeSpec", persistentVolumeReferences},
	{storageGroup, "StorageClass", "", storageClassReferences},
	{storageGroup, "VolumeAttributesClass", "", []referenceField{{"driverName", storageGroup, "CSIDriver", needsTarget}}},
	{storageGroup, "CSIStorageCapacity", "", []referenceField{{"storageClassName", storageGroup, "StorageClass", needsTarget}}},
	{storageGroup, "CSINode", "", []referenceField{
		{"metadata.name", "", "Node", needsTarget},
		{"spec.drivers.*.name", storageGroup, "CSIDriver", needsTarget},
	}},

	{resourceGroup, "ResourceClaim", "spec.devices.requests.*", deviceRequestReferences},
	{resourceGroup, "ResourceClaimTemplate", "spec.spec.devices.requests.*", deviceRequestReferences},
	{resourceGroup, "ResourceSlice", "spec.**", []referenceField{{"nodeName", "", "Node", needsTarget}}},

	// A Service and its Endpoints are paired by having one name. An EndpointSlice or a selector may replace the Endpoints.
	{"", "Service", "metadata", []referenceField{{"name", "", "Endpoints", worksWithout}}},
	{"", "Endpoints", "metadata", []referenceField{{"name", "", "Service", worksWithout}}},
	{"", "Endpoints", "subsets.*.addresses.*", endpointReferences},
	{"", "Endpoints", "subsets.*.notReadyAddresses.*", endpointReferences},
	{"discovery.k8s.io", "EndpointSlice", "endpoints.*", endpointReferences},
	{"discovery.k8s.io", "EndpointSlice", "", []referenceField{
		{"metadata.labels[kubernetes.io/service-name]", "", "Service", needsTarget},
		{"endpoints.*.hints.forNodes.*.name", "", "Node", worksWithout},
	}},
	{networkingGroup, "Ingress", "", ingressReferences},
	{"extensions", "Ingress", "", ingressReferences},
	{networkingGroup, "IngressClass", "spec", []referenceField{{"parameters.name", "", "", needsTarget}}},
	{networkingGroup, "IPAddress", "spec", []referenceField{{"parentRef.name", "", "", needsTarget}}},

	{admissionGroup, "MutatingWebhookConfiguration", "webhooks.*.clientConfig", serviceReference},
	{admissionGroup, "ValidatingWebhookConfiguration", "webhooks.*.clientConfig", serviceReference},
	{admissionGroup, "MutatingAdmissionPolicyBinding", "spec", []referenceField{{"policyName", admissionGroup, "MutatingAdmissionPolicy", needsTarget}}},
	{admissionGroup, "ValidatingAdmissionPolicyBinding", "spec", []referenceField{{"policyName", admissionGroup, "ValidatingAdmissionPolicy", needsTarget}}},
	{"apiregistration.k8s.io", "APIService", "spec", serviceReference},
	{"apiextensions.k8s.io", "CustomResourceDefinition", "spec.conversion.webhook.clientConfig", serviceReference},
	{"apiextensions.k8s.io", "CustomResourceDefinition", "spec.conversion.webhookClientConfig", serviceReference},
	{flowControlGroup, "FlowSchema", "spec", []referenceField{
		{"priorityLevelConfiguration.name", flowControlGroup, "PriorityLevelConfiguration", needsTarget},
		{"rules.*.subjects.*.serviceAccount.name", "", "ServiceAccount", needsTarget},
	}},

	{gatewayGroup, "GatewayClass", "spec", []referenceField{{"parametersRef.name", "", "", needsTarget}}},
	{gatewayGroup, "Gateway", "spec", []referenceField{
		{"gatewayClassName", gatewayGroup, "GatewayClass", needsTarget},
		{"infrastructure.parametersRef.name", "", "", needsTarget},
	}},
	{gatewayGroup, "Gateway", "spec.**", certificateReferences},
	{gatewayGroup, "ListenerSet", "spec", []referenceField{{"parentRef.name", gatewayGroup, "Gateway", needsTarget}}},
	{gatewayGroup, "ListenerSet", "spec.**", certificateReferences},
	{gatewayGroup, "BackendTLSPolicy", "spec", []referenceField{{"targetRefs.*.name", "", "", needsTarget}}},
	{gatewayGroup, "BackendTLSPolicy", "spec.**", certificateReferences},
	{gatewayGroup, "ReferenceGrant", "spec", []referenceField{{"to.*.name", "", "", worksWithout}}},
	{gatewayGroup, "HTTPRoute", "spec", routeReferences},
	{gatewayGroup, "GRPCRoute", "spec", routeReferences},
	{gatewayGroup, "TLSRoute", "spec", routeReferences},
	{gatewayGroup, "TCPRoute", "spec", routeReferences},
	{gatewayGroup, "UDPRoute", "spec", routeReferences},
}

var schedulingReferences = []referenceField{
	{"priorityClassName", schedulingGroup, "PriorityClass", needsTarget},
	{"resourceClaims.*.resourceClaimName", resourceGroup, "ResourceClaim", needsTarget},
	{"resourceClaims.*.resourceClaimTemplateName", resourceGroup, "ResourceClaimTemplate", needsTarget},
}

var podGroupReferences = []referenceField{
	{"parentCompositePodGroupName", schedulingGroup, "CompositePodGroup", needsTarget},
	{"workloadRef.workloadName", schedulingGroup, "Workload", needsTarget},
}

var bindingReferences = []referenceField{
	{"roleRef.name", rbacGroup, "", needsTarget},
	{"subjects.*.name", "", "", needsTarget},
}

// volumeReferences is what a pod's volume and a PersistentVolume have in common.
var volumeReferences = []referenceField{
	{"azureFile.secretName", "", "Secret", needsTarget},
	{"cephfs.secretRef.name", "", "Secret", needsTarget},
	{"cinder.secretRef.name", "", "Secret", needsTarget},
	{"csi.driver", storageGroup, "CSIDriver", needsTarget},
	{"flexVolume.secretRef.name", "", "Secret", needsTarget},
	{"glusterfs.endpoints", "", "Endpoints", needsTarget},
	{"iscsi.secretRef.name", "", "Secret", needsTarget},
	{"rbd.secretRef.name", "", "Secret", needsTarget},
	{"scaleIO.secretRef.name", "", "Secret", needsTarget},
	{"storageos.secretRef.name", "", "Secret", needsTarget},
}

var persistentVolumeReferences = []referenceField{
	{"claimRef.name", "", "PersistentVolumeClaim", needsTarget},
	{"storageClassName", storageGroup, "StorageClass", needsTarget},
	{"volumeAttributesClassName", storageGroup, "VolumeAttributesClass", needsTarget},
	{"csi.controllerExpandSecretRef.name", "", "Secret", needsTarget},
	{"csi.controllerPublishSecretRef.name", "", "Secret", needsTarget},
	{"csi.nodeExpandSecretRef.name", "", "Secret", needsTarget},
	{"csi.nodePublishSecretRef.name", "", "Secret", needsTarget},
	{"csi.nodeStageSecretRef.name", "", "Secret", needsTarget},
}

const storageClassAnnotation = "annotations[volume.beta.kubernetes.io/storage-class]"

var claimReferences = []referenceField{
	{"metadata." + storageClassAnnotation, storageGroup, "StorageClass", needsTarget},
	{"spec.storageClassName", storageGroup, "StorageClass", needsTarget},
	{"spec.volumeAttributesClassName", storageGroup, "VolumeAttributesClass", needsTarget},
	{"spec.volumeName", "", "PersistentVolume", needsTarget},
	{"spec.dataSource.name", "", "", needsTarget},
	{"spec.dataSourceRef.name", "", "", needsTarget},
}

var storageClassReferences = []referenceField{
	{"provisioner", storageGroup, "CSIDriver", needsTarget},
	{"parameters[csi.storage.k8s.io/controller-expand-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/controller-modify-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/controller-publish-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/node-expand-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/node-publish-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/node-stage-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/provisioner-secret-name]", "", "Secret", needsTarget},
	{"parameters[csi.storage.k8s.io/secret-name]", "", "Secret", needsTarget},
	// The spellings that came before the prefix.
	{"parameters.csiControllerPublishSecretName", "", "Secret", needsTarget},
	{"parameters.csiNodePublishSecretName", "", "Secret", needsTarget},
	{"parameters.csiNodeStageSecretName", "", "Secret", needsTarget},
	{"parameters.csiProvisionerSecretName", "", "Secret", needsTarget},
	// The in-tree provisioners.
	{"parameters.adminSecretName", "", "Secret", needsTarget},
	{"parameters.secretName", "", "Secret", needsTarget},
	{"parameters.secretRef", "", "Secret", needsTarget},
	{"parameters.userSecretName", "", "Secret", needsTarget},
}

var deviceRequestReferences = []referenceField{
	{"deviceClassName", resourceGroup, "DeviceClass", needsTarget},
	{"exactly.deviceClassName", resourceGroup, "DeviceClass", needsTarget},
	{"firstAvailable.*.deviceClassName", resourceGroup, "DeviceClass", needsTarget},
}

// endpointReferences only describe an address, which is what gets the traffic.
var endpointReferences = []referenceField{
	{"nodeName", "", "Node", worksWithout},
	{"targetRef.name", "", "", worksWithout},
}

var ingressReferences = []referenceField{
	{"spec.ingressClassName", networkingGroup, "IngressClass", needsTarget},
	{"spec.tls.*.secretName", "", "Secret", needsTarget},
	{"spec.**.service.name", "", "Service", needsTarget},
	{"spec.**.serviceName", "", "Service", needsTarget},
	{"spec.**.resource.name", "", "", needsTarget},
	// The annotations of controllers that Kustomize knows.
	{"metadata.annotations[ingress.kubernetes.io/auth-secret]", "", "Secret", needsTarget},
	{"metadata.annotations[nginx.ingress.kubernetes.io/auth-secret]", "", "Secret", needsTarget},
	{"metadata.annotations[nginx.ingress.kubernetes.io/auth-tls-secret]", "", "Secret", needsTarget},
	{"metadata.annotations[nginx.ingress.kubernetes.io/fastcgi-params-configmap]", "", "ConfigMap", needsTarget},
}

var serviceReference = []referenceField{{"service.name", "", "Service", needsTarget}}

// certificateReferences have moved between the releases of Gateway API, so they are looked for at any depth.
var certificateReferences = []referenceField{
	{"caCertificateRefs.*.name", "", "", needsTarget},
	{"certificateRefs.*.name", "", "Secret", needsTarget},
	{"clientCertificateRef.name", "", "Secret", needsTarget},
}

// routeReferences has those of filters too, which belong to a rule or to one of its backends.
var routeReferences = []referenceField{
	{"parentRefs.*.name", gatewayGroup, "Gateway", needsTarget},
	{"rules.*.backendRefs.*.name", "", "Service", needsTarget},
	{"rules.**.backendRef.name", "", "Service", needsTarget},
	{"rules.**.extensionRef.name", "", "", needsTarget},
}

package update

import (
	"cmp"
	"maps"
	"slices"

	"github.com/patchset-dev/patchset/internal/engine/node"
	"github.com/patchset-dev/patchset/internal/engine/schema"
	"github.com/patchset-dev/patchset/internal/engine/validation"
)

// immutableFields has the API server's checks on an update, by group and kind. Where the outcome depends
// on a value that the cluster chose, such as an allocated IP address, the update passes.
var immutableFields = map[string][]rule{
	"/ConfigMap":             {whileImmutable("data", "binaryData")},
	"/Node":                  {immutableIfStated("spec.podCIDR"), immutableOnceSet("spec.providerID")},
	"/PersistentVolume":      {volumeSource, immutableOnceSet("spec.nodeAffinity")},
	"/PersistentVolumeClaim": {claimSpec},
	"/Pod":                   {podSpec},
	"/ResourceQuota":         {quotaScopes},
	"/Secret":                {immutable("type"), keepStringData, whileImmutable("data")},
	"/Service":               {serviceAddresses, loadBalancer},

	"apps/ControllerRevision": {immutable("data")},
	"apps/DaemonSet":          {immutable("spec.selector")},
	"apps/Deployment":         {immutable("spec.selector")},
	"apps/ReplicaSet":         {immutable("spec.selector")},
	"apps/StatefulSet":        {immutable("spec.selector", "spec.volumeClaimTemplates", "spec.serviceName", "spec.podManagementPolicy")},
	"batch/Job": {
		jobTemplate, jobCompletions,
		immutable("spec.selector", "spec.completionMode", "spec.podFailurePolicy", "spec.backoffLimitPerIndex", "spec.managedBy", "spec.successPolicy"),
	},

	"apiextensions.k8s.io/CustomResourceDefinition": {immutable("spec.scope", "spec.names.kind"), storageVersion},
	"discovery.k8s.io/EndpointSlice":                {immutable("addressType")},
	"networking.k8s.io/IPAddress":                   {immutable("spec.parentRef")},
	"networking.k8s.io/IngressClass":                {immutable("spec.controller")},
	"networking.k8s.io/ServiceCIDR":                 {serviceRanges},
	"node.k8s.io/RuntimeClass":                      {immutable("handler")},
	"rbac.authorization.k8s.io/ClusterRoleBinding":  {immutable("roleRef")},
	"rbac.authorization.k8s.io/RoleBinding":         {immutable("roleRef")},
	"resource.k8s.io/ResourceClaim":                 {immutable("spec")},
	"resource.k8s.io/ResourceClaimTemplate":         {immutable("spec")},
	"resource.k8s.io/ResourceSlice":                 {immutable("spec.driver", "spec.pool.name", "spec.nodeName")},
	"scheduling.k8s.io/PriorityClass":               {immutable("value", "preemptionPolicy")},
	"storage.k8s.io/CSIDriver":                      {immutable("spec.attachRequired", "spec.volumeLifecycleModes")},
	"storage.k8s.io/CSIStorageCapacity":             {immutable("nodeTopology", "storageClassName")},
	"storage.k8s.io/StorageClass":                   {immutable("provisioner", "parameters", "reclaimPolicy", "volumeBindingMode")},
	"storage.k8s.io/VolumeAttachment":               {immutable("spec")},
	"storage.k8s.io/VolumeAttributesClass":          {immutable("driverName", "parameters")},
}

// KindsWithImmutableFields returns each GROUP/KIND whose updates are checked.
func KindsWithImmutableFields() []string { return slices.Sorted(maps.Keys(immutableFields)) }

func whileImmutable(fields ...string) rule {
	return func(c *comparison) {
		if c.old.Get("immutable").IsTrue() {
			immutable("immutable")(c)
			immutable(fields...)(c)
		}
	}
}

// keepStringData allows for a key that only leaves stringData. Applying that does not remove it from data.
func keepStringData(c *comparison) {
	data := c.updated.Get("data")
	if data.IsUnresolved() {
		return
	}
	kept, old := data.Edit(), c.old.Get("data").Edit()
	for _, name := range c.oldManifest.Get("stringData").Names() {
		if kept.Field(name).Value == nil {
			kept.Set(node.NewField(name, old.Field(name).Value))
		}
	}
	c.updated = c.updated.With("data", kept.Node())
}

func volumeSource(c *comparison) {
	mutable := []string{
		"accessModes", "capacity", "claimRef", "mountOptions", "nodeAffinity", "persistentVolumeReclaimPolicy", "storageClassName", "volumeAttributesClassName",
	}
	if get(c.old, "spec.csi.controllerExpandSecretRef") == nil {
		c.ignore("spec.csi.controllerExpandSecretRef")
	}
	names := slices.Sorted(slices.Values(append(c.old.Get("spec").Names(), c.updated.Get("spec").Names()...)))
	for _, name := range slices.Compact(names) {
		if !slices.Contains(mutable, name) {
			immutable("spec." + name)(c)
		}
	}
	if field := "spec.volumeAttributesClassName"; get(c.old, field) != nil && get(c.updated, field) == nil {
		c.refuse(field, "it cannot be removed once it is set")
	}
}

// claimSpec takes the claim for bound, so that it may grow.
func claimSpec(c *comparison) {
	immutable("spec.accessModes", "spec.selector", "spec.volumeMode", "spec.resources.limits")(c)
	immutableOnceSet("spec.storageClassName", "spec.volumeName")(c)
	// The API server copies either of the two sources into the other, and keeps the copy.
	source := func(claim *node.Node) *node.Node {
		return cmp.Or(get(claim, "spec.dataSourceRef"), get(claim, "spec.dataSource"))
	}
	if source(c.updated) != nil {
		c.keep("spec.dataSource", source(c.old), source(c.updated))
	}
	const field = "spec.resources.requests.storage"
	oldSize, oldKnown := validation.Quantity(get(c.old, field))
	if size, known := validation.Quantity(get(c.updated, field)); oldKnown && known && size.Cmp(oldSize) < 0 {
		c.refuse(field, "a claim cannot shrink")
	}
}

func quotaScopes(c *comparison) {
	const field = "spec.scopes"
	asSet := func(quota *node.Node) []string {
		return slices.Compact(slices.Sorted(slices.Values(get(quota, field).Strings())))
	}
	if isKnown(get(c.old, field), get(c.updated, field)) && !slices.Equal(asSet(c.old), asSet(c.updated)) {
		c.refuse(field, field+" is immutable")
	}
}

func isKnown(values ...*node.Node) bool {
	return !slices.ContainsFunc(values, func(value *node.Node) bool { return value.Any((*node.Node).IsUnresolved) })
}

func storageVersion(c *comparison) {
	versions := schema.CRDVersions(c.updatedManifest)
	for _, old := range schema.CRDVersions(c.oldManifest) {
		name := old.Get("name")
		stays := slices.ContainsFunc(versions, func(version *node.Node) bool { return node.Equal(version.Get("name"), name) })
		if old.Get("storage").IsTrue() && !stays {
			c.refuse("spec.versions", "it drops the storage version "+name.Value()+", in which objects may still be stored")
		}
	}
}

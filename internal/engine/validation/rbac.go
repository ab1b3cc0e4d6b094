package validation

const rbacGroup = "rbac.authorization.k8s.io"

func grantsSomething(c cursor) {
	switch urls := c.Get("nonResourceURLs"); {
	case isUnset(urls):
		required("apiGroups", "resources")(c)
	case c.v.object.Kind == "Role":
		forbidden("in a Role", "nonResourceURLs")(c)
	case isSet(urls):
		forbidden("beside nonResourceURLs", "apiGroups", "resources", "resourceNames")(c)
	}
}

func subjectFitsKind(c cursor) {
	when("kind", []string{"User", "Group"}, oneOf("apiGroup", rbacGroup))(c)
	when("kind", []string{"ServiceAccount"}, forbidden("for a ServiceAccount", "apiGroup"), subdomain("name"))(c)
	if c.v.object.Kind == "ClusterRoleBinding" {
		when("kind", []string{"ServiceAccount"}, required("namespace"))(c)
	}
}

---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.21.0
  name: patchsets.patchset.dev
spec:
  group: patchset.dev
  names:
    kind: PatchSet
    listKind: PatchSetList
    plural: patchsets
    singular: patchset
  scope: Namespaced
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.state
      name: State
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          PatchSet renders a source of Kubernetes manifests with patches. In a cluster, the result is
          published as a Flux ExternalArtifact of the same name, for a Kustomization to apply.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec names the manifests and says how to change them.
            properties:
              allowedImages:
                description: |-
                  AllowedImages are prefixes, by whole path segments, one of which each image of the output
                  must start with.
                items:
                  type: string
                type: array
              clusterSchemas:
                description: |-
                  ClusterSchemas makes the controller also use the cluster's CRDs. Outside a cluster the
                  --schemas flag must stand in for them.
                type: boolean
              containerPatches:
                description: ContainerPatches are merged into every container, in
                  any kind, after podPatches.
                items:
                  description: |-
                    ContainerPatch is a merge patch for containers: a fragment of a container, or a document of kind
                    Container with the fragment as its spec.
                  properties:
                    containers:
                      description: Containers picks the containers. The default is
                        all of them.
                      properties:
                        excludeNames:
                          description: ExcludeNames are globs of which the container's
                            name must match none.
                          items:
                            type: string
                          type: array
                        fields:
                          description: Fields are the keys that the container may
                            stand under, such as initContainers.
                          items:
                            type: string
                          type: array
                        images:
                          description: Images are globs of which the container's image
                            must match one; * crosses "/".
                          items:
                            type: string
                          type: array
                        index:
                          description: Index is the container's position in its list,
                            from 0.
                          format: int32
                          minimum: 0
                          type: integer
                        names:
                          description: Names are globs, with * and ? only, of which
                            the container's name must match one.
                          items:
                            type: string
                          type: array
                      type: object
                    name:
                      description: Name is how messages, reports and the status call
                        this patch.
                      maxLength: 253
                      type: string
                    optional:
                      description: Optional makes matching nothing, or changing nothing,
                        neither an error nor a warning.
                      type: boolean
                    options:
                      description: Options change how the patch is applied.
                      properties:
                        ifAbsent:
                          description: 'IfAbsent makes the patch only fill gaps: it
                            changes and removes no value that is there.'
                          type: boolean
                        notes:
                          description: Notes is spec.notes for this patch alone, and
                            wins over it.
                          enum:
                          - Fail
                          - Ignore
                          type: string
                      type: object
                    parentTarget:
                      description: ParentTarget picks the objects whose containers
                        are patched. The default is every object.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    patch:
                      description: Patch is the patch, as YAML or JSON text.
                      minLength: 1
                      type: string
                    path:
                      description: |-
                        Path is a file that holds the patch, relative to the PatchSet's own file. It cannot be used
                        in a cluster; see patchesFrom.
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'an object in a cluster has no file that path could be
                      relative to: write the patch inline, or use patchesFrom'
                    rule: '!has(self.path)'
                  - message: patch is required
                    rule: has(self.patch) || has(self.path)
                maxItems: 5000
                type: array
              digest:
                description: Digest is the checksum of what url serves, as sha256:HEX.
                pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                type: string
              helm:
                description: Helm makes the main source a Helm chart.
                properties:
                  apiVersions:
                    description: |-
                      APIVersions are further APIs that the chart sees as served: GROUP/VERSION for all its kinds, or
                      GROUP/VERSION/KIND for one. Where no cluster is asked, even an empty list says that all others are absent.
                    items:
                      type: string
                    type: array
                  hooks:
                    description: |-
                      Hooks says what becomes of install and upgrade hooks, since no Helm release runs them. Keep outputs
                      them as they are, and Drop leaves them out. The default is Fail. Under Argo CD it is Keep, and delete
                      hooks are output too.
                    enum:
                    - Fail
                    - Keep
                    - Drop
                    type: string
                  kubeVersion:
                    description: |-
                      KubeVersion is the version of Kubernetes that the chart sees, with the APIs that it serves by
                      default. Without it the cluster is asked for both, and where there is none the version is 1.34.0.
                    type: string
                  lookup:
                    description: Lookup says what happens when a template calls lookup,
                      which finds nothing. The default is Warn.
                    enum:
                    - Warn
                    - Ignore
                    type: string
                  namespace:
                    description: Namespace is the release's namespace. Objects of
                      a namespaced kind that state none get it.
                    maxLength: 63
                    pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$|\$\{\w+\}
                    type: string
                  releaseName:
                    description: ReleaseName is the release's name. The default is
                      the PatchSet's name.
                    maxLength: 53
                    type: string
                  skipCRDs:
                    description: SkipCRDs leaves the chart's crds directory out of
                      the result.
                    type: boolean
                  values:
                    description: Values win over all others. A null removes a default.
                    type: object
                    x-kubernetes-preserve-unknown-fields: true
                  valuesFiles:
                    description: ValuesFiles are files inside the chart. They win
                      over its defaults, and a later one over an earlier.
                    items:
                      type: string
                    maxItems: 20
                    type: array
                  valuesFrom:
                    description: ValuesFrom are files of values anywhere else. They
                      win over valuesFiles.
                    items:
                      description: Location is a file or directory, in a Flux source
                        or behind a URL.
                      properties:
                        digest:
                          description: Digest is the checksum of what url serves,
                            as sha256:HEX.
                          pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                          type: string
                        path:
                          description: |-
                            Path is a file or directory inside the source; without a source, it is relative to the file
                            that the PatchSet was read from. The default is ".".
                          maxLength: 4096
                          type: string
                        sourceRef:
                          description: SourceRef names the Flux source that holds
                            the files.
                          properties:
                            kind:
                              description: Kind is the kind of the source.
                              enum:
                              - GitRepository
                              - OCIRepository
                              - Bucket
                              - ExternalArtifact
                              - HelmChart
                              type: string
                            name:
                              description: Name is the name of the source.
                              maxLength: 253
                              minLength: 1
                              type: string
                            namespace:
                              description: |-
                                Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                                --no-cross-namespace-refs=false on the controller.
                              maxLength: 63
                              type: string
                          required:
                          - kind
                          - name
                          type: object
                        url:
                          description: |-
                            URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                            The controller fetches it only if it is under --allowed-urls.
                          maxLength: 2048
                          pattern: ^https?://.+$|\$\{\w+\}
                          type: string
                      type: object
                      x-kubernetes-validations:
                      - message: 'exactly one of sourceRef and url is required: an
                          object in a cluster has no file that a path could be relative
                          to'
                        rule: has(self.sourceRef) != has(self.url)
                      - message: 'url and digest go together: a url is always pinned'
                        rule: has(self.url) == has(self.digest)
                    maxItems: 20
                    type: array
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: namespace is required, unless helm has only kubeVersion
                    and apiVersions
                  rule: has(self.__namespace__) || (has(self.kubeVersion) || has(self.apiVersions))
                    && !(has(self.releaseName) || has(self.valuesFiles) || has(self.valuesFrom)
                    || has(self.values) || has(self.skipCRDs) || has(self.hooks) ||
                    has(self.lookup))
              helmReleases:
                description: |-
                  HelmReleases picks the Flux HelmReleases of the input to patch inside. Their charts' objects get the
                  same steps as the input, and the difference becomes one more entry of each release's postRenderers.
                properties:
                  annotationSelector:
                    description: |-
                      AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                      with a comma needs quotes.
                    type: string
                  exclude:
                    description: Exclude takes the objects that match any of these
                      out of the target.
                    items:
                      description: Exclusion is a target inside a target. It is a
                        type of its own because a CRD cannot be recursive.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the exclusion.
                          items:
                            description: Selector picks objects. All fields that are
                              given must hold.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    type: array
                  group:
                    description: Group is an anchored regular expression for the API
                      group; "core" is the core group.
                    type: string
                  kind:
                    description: Kind is an anchored regular expression for the kind.
                    type: string
                  labelSelector:
                    description: LabelSelector is a Kubernetes label selector, such
                      as "tier=system,env!=dev".
                    type: string
                  name:
                    description: Name is an anchored regular expression for the name.
                    type: string
                  namespace:
                    description: Namespace is an anchored regular expression for the
                      namespace.
                    type: string
                  version:
                    description: Version is an anchored regular expression for the
                      API version.
                    type: string
                type: object
                x-kubernetes-map-type: atomic
              ignore:
                description: Ignore leaves files of a plain directory out, in .sourceignore
                  syntax, relative to path.
                type: string
              imageMirrors:
                description: ImageMirrors rewrite every image of the output, after
                  images.
                items:
                  description: ImageMirror rewrites the start of an image name, by
                    whole path segments. The longest from wins.
                  properties:
                    everywhere:
                      description: |-
                        Everywhere also rewrites images outside containers, such as in flags, variables and custom
                        resources. The default is true; false keeps the mirror to containers. CRDs and Secrets are left alone.
                      type: boolean
                    from:
                      description: From is a registry or repository prefix. For matching,
                        redis:7 is docker.io/library/redis:7.
                      minLength: 1
                      type: string
                    to:
                      description: To takes the place of from. The rest of the name,
                        the tag and the digest stay.
                      minLength: 1
                      type: string
                  required:
                  - from
                  - to
                  type: object
                type: array
              images:
                description: Images set the name, tag or digest of images, in order,
                  after the patches.
                items:
                  description: 'Image sets parts of each image of a name: in containers,
                    image volumes and fields called image.'
                  properties:
                    digest:
                      description: Digest takes the place of the digest, and drops
                        an old tag.
                      type: string
                    name:
                      description: Name is the image's name; redis is docker.io/library/redis.
                        A tag in it narrows the match.
                      minLength: 1
                      type: string
                    newName:
                      description: NewName takes the place of the name. It has no
                        tag.
                      type: string
                    newTag:
                      description: NewTag takes the place of the tag, and drops an
                        old digest. It may be TAG@DIGEST.
                      type: string
                    optional:
                      description: Optional lets the entry match nothing, change nothing,
                        or leave other uses of the image, without an error or a warning.
                      type: boolean
                  required:
                  - name
                  type: object
                type: array
              interval:
                description: |-
                  Interval is how often the controller checks the artifact when nothing has happened. Changes
                  of a source are seen at once, whatever it is. The default is 10m.
                maxLength: 16
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              listLoss:
                description: |-
                  ListLoss says what happens when replacing a list would lose an item.
                  The default is Fail.
                enum:
                - Fail
                - Warn
                type: string
              listRules:
                description: ListRules say how lists merge, over any schema. The last
                  matching rule wins.
                items:
                  description: ListRule says how one list merges.
                  properties:
                    keys:
                      description: Keys are the fields that identify an item. A key
                        may be dotted, as metadata.name is.
                      items:
                        type: string
                      type: array
                    path:
                      description: |-
                        Path leads to the list, with dots between keys. NAME[] enters a list's items, * is any map
                        key, and \. is a dot inside a key.
                      minLength: 1
                      type: string
                    strategy:
                      description: Strategy is how a patch's items join the list.
                        The default is merge.
                      enum:
                      - merge
                      - append
                      - prepend
                      - replace
                      - flags
                      type: string
                    target:
                      description: Target picks the objects that the rule holds for.
                        The default is every object.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                  required:
                  - path
                  type: object
                type: array
              namespace:
                description: Namespace moves the objects to another namespace, after
                  the patches.
                properties:
                  exclude:
                    description: Exclude lists objects that do not move.
                    items:
                      description: Target picks objects, with exceptions.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    type: array
                  from:
                    description: |-
                      From is the old namespace. The default is the only Namespace object or, without any, the only
                      namespace that objects state.
                    maxLength: 63
                    type: string
                  mentions:
                    description: |-
                      Mentions says what happens to other fields, flags and variables that name the old namespace.
                      The default is Rewrite if its Namespace object is renamed, and else Warn.
                    enum:
                    - Rewrite
                    - Warn
                    - Ignore
                    type: string
                  to:
                    description: To is the new namespace. Namespaced objects that
                      state none get it too.
                    maxLength: 63
                    minLength: 1
                    type: string
                required:
                - to
                type: object
              notes:
                description: |-
                  Notes says what happens to notes, which mark what is allowed but probably not meant. Fail makes
                  them errors, and Ignore hides them. By default they are shown, and strict ignores them.
                enum:
                - Fail
                - Ignore
                type: string
              output:
                description: Output wraps the rendered manifests for a consumer that
                  does not apply them directly.
                properties:
                  clusterAPIProvider:
                    description: |-
                      ClusterAPIProvider outputs one ConfigMap that holds the manifests, as the fetchConfig.selector
                      of a cluster-api-operator provider reads it.
                    properties:
                      labels:
                        additionalProperties:
                          type: string
                        description: Labels are added to the ConfigMap, which always
                          has patchset.dev/provider with its name.
                        type: object
                      metadata:
                        description: Metadata is the provider's metadata.yaml.
                        properties:
                          digest:
                            description: Digest is the checksum of what url serves,
                              as sha256:HEX.
                            pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                            type: string
                          path:
                            description: |-
                              Path is a file or directory inside the source; without a source, it is relative to the file
                              that the PatchSet was read from. The default is ".".
                            maxLength: 4096
                            type: string
                          sourceRef:
                            description: SourceRef names the Flux source that holds
                              the files.
                            properties:
                              kind:
                                description: Kind is the kind of the source.
                                enum:
                                - GitRepository
                                - OCIRepository
                                - Bucket
                                - ExternalArtifact
                                - HelmChart
                                type: string
                              name:
                                description: Name is the name of the source.
                                maxLength: 253
                                minLength: 1
                                type: string
                              namespace:
                                description: |-
                                  Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                                  --no-cross-namespace-refs=false on the controller.
                                maxLength: 63
                                type: string
                            required:
                            - kind
                            - name
                            type: object
                          url:
                            description: |-
                              URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                              The controller fetches it only if it is under --allowed-urls.
                            maxLength: 2048
                            pattern: ^https?://.+$|\$\{\w+\}
                            type: string
                        type: object
                        x-kubernetes-validations:
                        - message: 'exactly one of sourceRef and url is required:
                            an object in a cluster has no file that a path could be
                            relative to'
                          rule: has(self.sourceRef) != has(self.url)
                        - message: 'url and digest go together: a url is always pinned'
                          rule: has(self.url) == has(self.digest)
                      name:
                        description: Name is the ConfigMap's name. The default is
                          the PatchSet's name.
                        type: string
                      namespace:
                        description: Namespace is the ConfigMap's namespace, which
                          must be the provider object's.
                        type: string
                      version:
                        description: Version is the provider's version, such as v2.11.1.
                        pattern: ^v[0-9]+\.[0-9]+\.[0-9]+(-[0-9A-Za-z.-]+)?$|\$\{\w+\}
                        type: string
                    required:
                    - metadata
                    - version
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              parameters:
                description: |-
                  Parameters are filled into the whole spec wherever it has ${NAME}, before anything is read. They never
                  touch the input. In a cluster, Flux's postBuild has filled them in, or else their defaults do.
                items:
                  description: Parameter is something that a PatchSet or library lets
                    its users choose.
                  properties:
                    default:
                      description: Default is its value, of any type, unless another
                        is given.
                      x-kubernetes-preserve-unknown-fields: true
                    description:
                      description: Description says what it is for. It is shown if
                        the value is missing.
                      type: string
                    name:
                      description: Name is what ${NAME} refers to in the spec, patches
                        and objects.
                      pattern: ^[A-Za-z_][A-Za-z0-9_]*$
                      type: string
                  required:
                  - name
                  type: object
                type: array
              patches:
                description: Patches are merge patches and JSON patches, applied in
                  order to whole objects.
                items:
                  description: Patch is a merge patch or, if it is a list, a JSON
                    patch (RFC 6902).
                  properties:
                    name:
                      description: Name is how messages, reports and the status call
                        this patch.
                      maxLength: 253
                      type: string
                    optional:
                      description: Optional makes matching nothing, or changing nothing,
                        neither an error nor a warning.
                      type: boolean
                    options:
                      description: Options change how the patch is applied.
                      properties:
                        allowKindChange:
                          description: AllowKindChange applies the kind in a targeted
                            merge patch.
                          type: boolean
                        allowNameChange:
                          description: AllowNameChange applies the name in a targeted
                            merge patch.
                          type: boolean
                        createParents:
                          description: CreateParents lets a JSON patch's add create
                            missing maps and lists on its way.
                          type: boolean
                        ifAbsent:
                          description: 'IfAbsent makes the patch only fill gaps: it
                            changes and removes no value that is there.'
                          type: boolean
                        notes:
                          description: Notes is spec.notes for this patch alone, and
                            wins over it.
                          enum:
                          - Fail
                          - Ignore
                          type: string
                      type: object
                    patch:
                      description: Patch is the patch, as YAML or JSON text.
                      minLength: 1
                      type: string
                    path:
                      description: |-
                        Path is a file that holds the patch, relative to the PatchSet's own file. It cannot be used
                        in a cluster; see patchesFrom.
                      type: string
                    target:
                      description: |-
                        Target picks the objects. Without it, each document of a merge patch identifies its own
                        object by group, kind and name.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                  type: object
                  x-kubernetes-validations:
                  - message: 'an object in a cluster has no file that path could be
                      relative to: write the patch inline, or use patchesFrom'
                    rule: '!has(self.path)'
                  - message: patch is required
                    rule: has(self.patch) || has(self.path)
                maxItems: 5000
                type: array
              patchesFrom:
                description: |-
                  PatchesFrom reads merge patches and PatchSet libraries from files. They are applied before
                  the patches written here.
                items:
                  description: PatchesFrom is a file or directory of merge patches
                    and PatchSet libraries.
                  properties:
                    digest:
                      description: Digest is the checksum of what url serves, as sha256:HEX.
                      pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                      type: string
                    path:
                      description: |-
                        Path is a file or directory inside the source; without a source, it is relative to the file
                        that the PatchSet was read from. The default is ".".
                      maxLength: 4096
                      type: string
                    restrictTo:
                      description: |-
                        RestrictTo hides every other object from these patches, and keeps them from changing an
                        object's identity or any setting of the whole render.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    sourceRef:
                      description: SourceRef names the Flux source that holds the
                        files.
                      properties:
                        kind:
                          description: Kind is the kind of the source.
                          enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                          - HelmChart
                          type: string
                        name:
                          description: Name is the name of the source.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: |-
                            Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                            --no-cross-namespace-refs=false on the controller.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    url:
                      description: |-
                        URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                        The controller fetches it only if it is under --allowed-urls.
                      maxLength: 2048
                      pattern: ^https?://.+$|\$\{\w+\}
                      type: string
                    with:
                      description: With gives values to the parameters that the libraries
                        declare, by name.
                      type: object
                      x-kubernetes-preserve-unknown-fields: true
                  type: object
                  x-kubernetes-validations:
                  - message: 'exactly one of sourceRef and url is required: an object
                      in a cluster has no file that a path could be relative to'
                    rule: has(self.sourceRef) != has(self.url)
                  - message: 'url and digest go together: a url is always pinned'
                    rule: has(self.url) == has(self.digest)
                maxItems: 100
                type: array
              path:
                description: |-
                  Path is a file or directory inside the source; without a source, it is relative to the file
                  that the PatchSet was read from. The default is ".".
                maxLength: 4096
                type: string
              podPatches:
                description: PodPatches are merged into every pod template, in any
                  kind, after patches.
                items:
                  description: PodPatch is a merge patch for pod templates, with metadata
                    and spec at its top.
                  properties:
                    name:
                      description: Name is how messages, reports and the status call
                        this patch.
                      maxLength: 253
                      type: string
                    optional:
                      description: Optional makes matching nothing, or changing nothing,
                        neither an error nor a warning.
                      type: boolean
                    options:
                      description: Options change how the patch is applied.
                      properties:
                        ifAbsent:
                          description: 'IfAbsent makes the patch only fill gaps: it
                            changes and removes no value that is there.'
                          type: boolean
                        notes:
                          description: Notes is spec.notes for this patch alone, and
                            wins over it.
                          enum:
                          - Fail
                          - Ignore
                          type: string
                      type: object
                    parentTarget:
                      description: ParentTarget picks the objects whose pod templates
                        are patched. The default is every object.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    patch:
                      description: Patch is the patch, as YAML or JSON text.
                      minLength: 1
                      type: string
                    path:
                      description: |-
                        Path is a file that holds the patch, relative to the PatchSet's own file. It cannot be used
                        in a cluster; see patchesFrom.
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'an object in a cluster has no file that path could be
                      relative to: write the patch inline, or use patchesFrom'
                    rule: '!has(self.path)'
                  - message: patch is required
                    rule: has(self.patch) || has(self.path)
                maxItems: 5000
                type: array
              podSecurity:
                description: PodSecurity checks every pod template against a Pod Security
                  level, after the patches.
                properties:
                  exclude:
                    description: Exclude lists objects that are neither fixed nor
                      checked.
                    items:
                      description: Target picks objects, with exceptions.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    type: array
                  fix:
                    description: |-
                      Fix first writes on each container what restricted requires and nothing states. It never
                      overrides a stated value.
                    type: boolean
                  level:
                    description: Level is the Pod Security level. Without it, exclude
                      adds to the podSecurity of a library.
                    enum:
                    - privileged
                    - baseline
                    - restricted
                    type: string
                  version:
                    description: Version is the Kubernetes version of the level, such
                      as v1.33. The default is latest.
                    pattern: ^(latest|v1\.(0|[1-9][0-9]*))$|\$\{\w+\}
                    type: string
                type: object
                x-kubernetes-map-type: atomic
                x-kubernetes-validations:
                - message: fix needs level restricted
                  rule: '!has(self.fix) || !self.fix || has(self.level) && self.level
                    == ''restricted'''
                - message: level is required, unless exclude stands alone and adds
                    to that of a library
                  rule: has(self.level) || has(self.exclude) && !has(self.version)
              removals:
                description: |-
                  Removals keeps the last artifact if a new result lacks protected objects of it, or most of them.
                  The guard is on without this field.
                nullable: true
                properties:
                  allow:
                    description: |-
                      Allow lists objects that may go, and that do not count towards maxPercent. The entry
                      {kind: .*} turns the guard off.
                    items:
                      description: Target picks objects, with exceptions.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    type: array
                  maxPercent:
                    description: |-
                      MaxPercent is how many of the objects, and of the main source's alone, may go at once; two always
                      may. The default is 50, and 100 turns this check off.
                    format: int32
                    maximum: 100
                    minimum: 0
                    type: integer
                  protect:
                    description: |-
                      Protect lists further objects that may not go. Always protected are Namespaces, CRDs, volumes and
                      their claims, StatefulSets, kinds that hold data or take other objects with them, and what Helm would keep.
                    items:
                      description: Target picks objects, with exceptions.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                    type: array
                type: object
                x-kubernetes-map-type: atomic
              resources:
                description: Resources are more input, read after the main source.
                  Each must give an object, unless it is optional.
                items:
                  description: 'Resource is more input: a location, a chart, files
                    to make a ConfigMap of, or objects written in place.'
                  properties:
                    configMap:
                      description: ConfigMap makes the file, or the directory's files,
                        the keys of one ConfigMap.
                      properties:
                        name:
                          description: Name is the ConfigMap's name.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: Namespace is the ConfigMap's namespace. By
                            default it states none.
                          maxLength: 63
                          type: string
                      required:
                      - name
                      type: object
                    digest:
                      description: Digest is the checksum of what url serves, as sha256:HEX.
                      pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                      type: string
                    helm:
                      description: Helm makes the location a Helm chart.
                      properties:
                        apiVersions:
                          description: |-
                            APIVersions are further APIs that the chart sees as served: GROUP/VERSION for all its kinds, or
                            GROUP/VERSION/KIND for one. Where no cluster is asked, even an empty list says that all others are absent.
                          items:
                            type: string
                          type: array
                        hooks:
                          description: |-
                            Hooks says what becomes of install and upgrade hooks, since no Helm release runs them. Keep outputs
                            them as they are, and Drop leaves them out. The default is Fail. Under Argo CD it is Keep, and delete
                            hooks are output too.
                          enum:
                          - Fail
                          - Keep
                          - Drop
                          type: string
                        kubeVersion:
                          description: |-
                            KubeVersion is the version of Kubernetes that the chart sees, with the APIs that it serves by
                            default. Without it the cluster is asked for both, and where there is none the version is 1.34.0.
                          type: string
                        lookup:
                          description: Lookup says what happens when a template calls
                            lookup, which finds nothing. The default is Warn.
                          enum:
                          - Warn
                          - Ignore
                          type: string
                        namespace:
                          description: Namespace is the release's namespace. Objects
                            of a namespaced kind that state none get it.
                          maxLength: 63
                          pattern: ^[a-z0-9]([-a-z0-9]*[a-z0-9])?$|\$\{\w+\}
                          type: string
                        releaseName:
                          description: ReleaseName is the release's name. The default
                            is the PatchSet's name.
                          maxLength: 53
                          type: string
                        skipCRDs:
                          description: SkipCRDs leaves the chart's crds directory
                            out of the result.
                          type: boolean
                        values:
                          description: Values win over all others. A null removes
                            a default.
                          type: object
                          x-kubernetes-preserve-unknown-fields: true
                        valuesFiles:
                          description: ValuesFiles are files inside the chart. They
                            win over its defaults, and a later one over an earlier.
                          items:
                            type: string
                          maxItems: 20
                          type: array
                        valuesFrom:
                          description: ValuesFrom are files of values anywhere else.
                            They win over valuesFiles.
                          items:
                            description: Location is a file or directory, in a Flux
                              source or behind a URL.
                            properties:
                              digest:
                                description: Digest is the checksum of what url serves,
                                  as sha256:HEX.
                                pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                                type: string
                              path:
                                description: |-
                                  Path is a file or directory inside the source; without a source, it is relative to the file
                                  that the PatchSet was read from. The default is ".".
                                maxLength: 4096
                                type: string
                              sourceRef:
                                description: SourceRef names the Flux source that
                                  holds the files.
                                properties:
                                  kind:
                                    description: Kind is the kind of the source.
                                    enum:
                                    - GitRepository
                                    - OCIRepository
                                    - Bucket
                                    - ExternalArtifact
                                    - HelmChart
                                    type: string
                                  name:
                                    description: Name is the name of the source.
                                    maxLength: 253
                                    minLength: 1
                                    type: string
                                  namespace:
                                    description: |-
                                      Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                                      --no-cross-namespace-refs=false on the controller.
                                    maxLength: 63
                                    type: string
                                required:
                                - kind
                                - name
                                type: object
                              url:
                                description: |-
                                  URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                                  The controller fetches it only if it is under --allowed-urls.
                                maxLength: 2048
                                pattern: ^https?://.+$|\$\{\w+\}
                                type: string
                            type: object
                            x-kubernetes-validations:
                            - message: 'exactly one of sourceRef and url is required:
                                an object in a cluster has no file that a path could
                                be relative to'
                              rule: has(self.sourceRef) != has(self.url)
                            - message: 'url and digest go together: a url is always
                                pinned'
                              rule: has(self.url) == has(self.digest)
                          maxItems: 20
                          type: array
                      type: object
                      x-kubernetes-map-type: atomic
                      x-kubernetes-validations:
                      - message: namespace is required, unless helm has only kubeVersion
                          and apiVersions
                        rule: has(self.__namespace__) || (has(self.kubeVersion) ||
                          has(self.apiVersions)) && !(has(self.releaseName) || has(self.valuesFiles)
                          || has(self.valuesFrom) || has(self.values) || has(self.skipCRDs)
                          || has(self.hooks) || has(self.lookup))
                    ignore:
                      description: Ignore leaves files of a plain directory out, in
                        .sourceignore syntax, relative to path.
                      type: string
                    objects:
                      description: Objects are Kubernetes objects, as YAML or JSON
                        text, instead of a location.
                      minLength: 1
                      type: string
                    optional:
                      description: Optional lets the entry give no object, or its
                        path be missing.
                      type: boolean
                    path:
                      description: |-
                        Path is a file or directory inside the source; without a source, it is relative to the file
                        that the PatchSet was read from. In a source, the default is ".".
                      maxLength: 4096
                      type: string
                    sourceRef:
                      description: SourceRef names the Flux source that holds the
                        files.
                      properties:
                        kind:
                          description: Kind is the kind of the source.
                          enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                          - HelmChart
                          type: string
                        name:
                          description: Name is the name of the source.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: |-
                            Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                            --no-cross-namespace-refs=false on the controller.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    url:
                      description: |-
                        URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                        The controller fetches it only if it is under --allowed-urls.
                      maxLength: 2048
                      pattern: ^https?://.+$|\$\{\w+\}
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'exactly one of sourceRef, url and objects is required:
                      an object in a cluster has no file that a path could be relative
                      to'
                    rule: '[has(self.sourceRef), has(self.url), has(self.objects)].exists_one(given,
                      given)'
                  - message: 'url and digest go together: a url is always pinned'
                    rule: has(self.url) == has(self.digest)
                  - message: objects goes with none of path, ignore and configMap
                    rule: '!has(self.objects) || !(has(self.path) || has(self.ignore)
                      || has(self.configMap))'
                  - message: helm goes with none of objects, ignore and configMap
                    rule: '!has(self.helm) || !(has(self.objects) || has(self.ignore)
                      || has(self.configMap))'
                  - message: helm.namespace is required
                    rule: '!has(self.helm) || has(self.helm.__namespace__)'
                maxItems: 100
                type: array
              restartOnConfigChange:
                description: |-
                  RestartOnConfigChange annotates each pod template with a digest of the ConfigMaps of the output
                  that it uses, so that a change to their data replaces its Pods.
                type: boolean
              schemas:
                description: |-
                  Schemas are CRDs or OpenAPI v2 or v3 documents that say how lists merge and which fields
                  exist. They win over CRDs in the input, and are never output.
                items:
                  description: Location is a file or directory, in a Flux source or
                    behind a URL.
                  properties:
                    digest:
                      description: Digest is the checksum of what url serves, as sha256:HEX.
                      pattern: ^sha256:[a-f0-9]{64}$|\$\{\w+\}
                      type: string
                    path:
                      description: |-
                        Path is a file or directory inside the source; without a source, it is relative to the file
                        that the PatchSet was read from. The default is ".".
                      maxLength: 4096
                      type: string
                    sourceRef:
                      description: SourceRef names the Flux source that holds the
                        files.
                      properties:
                        kind:
                          description: Kind is the kind of the source.
                          enum:
                          - GitRepository
                          - OCIRepository
                          - Bucket
                          - ExternalArtifact
                          - HelmChart
                          type: string
                        name:
                          description: Name is the name of the source.
                          maxLength: 253
                          minLength: 1
                          type: string
                        namespace:
                          description: |-
                            Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                            --no-cross-namespace-refs=false on the controller.
                          maxLength: 63
                          type: string
                      required:
                      - kind
                      - name
                      type: object
                    url:
                      description: |-
                        URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                        The controller fetches it only if it is under --allowed-urls.
                      maxLength: 2048
                      pattern: ^https?://.+$|\$\{\w+\}
                      type: string
                  type: object
                  x-kubernetes-validations:
                  - message: 'exactly one of sourceRef and url is required: an object
                      in a cluster has no file that a path could be relative to'
                    rule: has(self.sourceRef) != has(self.url)
                  - message: 'url and digest go together: a url is always pinned'
                    rule: has(self.url) == has(self.digest)
                maxItems: 100
                type: array
              sourceRef:
                description: SourceRef names the Flux source that holds the files.
                properties:
                  kind:
                    description: Kind is the kind of the source.
                    enum:
                    - GitRepository
                    - OCIRepository
                    - Bucket
                    - ExternalArtifact
                    - HelmChart
                    type: string
                  name:
                    description: Name is the name of the source.
                    maxLength: 253
                    minLength: 1
                    type: string
                  namespace:
                    description: |-
                      Namespace is the namespace of the source. The default is the PatchSet's; another one needs
                      --no-cross-namespace-refs=false on the controller.
                    maxLength: 63
                    type: string
                required:
                - kind
                - name
                type: object
              strict:
                description: Strict turns every warning into an error.
                type: boolean
              suspend:
                description: Suspend stops the controller from rendering. The last
                  artifact stays.
                type: boolean
              timeout:
                description: Timeout bounds the controller's fetching and rendering.
                  The default is 1m.
                maxLength: 16
                pattern: ^([0-9]{1,6}(\.[0-9]+)?(ms|s|m|h))+$
                type: string
              url:
                description: |-
                  URL is the address of a YAML or JSON file, or of a .tar.gz archive, instead of sourceRef.
                  The controller fetches it only if it is under --allowed-urls.
                maxLength: 2048
                pattern: ^https?://.+$|\$\{\w+\}
                type: string
              validation:
                description: |-
                  Validation says what happens when a patch brings in a field or value that the API
                  server would refuse. The default is Fail.
                enum:
                - Fail
                - Warn
                - Ignore
                type: string
              variables:
                description: |-
                  Variables substitutes ${NAME} placeholders in the input before any patch. Without it they
                  pass through.
                properties:
                  keep:
                    description: Keep lists the names whose placeholders stay as written,
                      for a later tool to fill.
                    items:
                      type: string
                    type: array
                  target:
                    description: |-
                      Target picks the objects to substitute in. The default is every object that no chart gave.
                      CRDs, and objects with Flux's substitute: disabled, never are.
                    properties:
                      annotationSelector:
                        description: |-
                          AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                          with a comma needs quotes.
                        type: string
                      exclude:
                        description: Exclude takes the objects that match any of these
                          out of the target.
                        items:
                          description: Exclusion is a target inside a target. It is
                            a type of its own because a CRD cannot be recursive.
                          properties:
                            annotationSelector:
                              description: |-
                                AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                with a comma needs quotes.
                              type: string
                            exclude:
                              description: Exclude takes the objects that match any
                                of these out of the exclusion.
                              items:
                                description: Selector picks objects. All fields that
                                  are given must hold.
                                properties:
                                  annotationSelector:
                                    description: |-
                                      AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                      with a comma needs quotes.
                                    type: string
                                  group:
                                    description: Group is an anchored regular expression
                                      for the API group; "core" is the core group.
                                    type: string
                                  kind:
                                    description: Kind is an anchored regular expression
                                      for the kind.
                                    type: string
                                  labelSelector:
                                    description: LabelSelector is a Kubernetes label
                                      selector, such as "tier=system,env!=dev".
                                    type: string
                                  name:
                                    description: Name is an anchored regular expression
                                      for the name.
                                    type: string
                                  namespace:
                                    description: Namespace is an anchored regular
                                      expression for the namespace.
                                    type: string
                                  version:
                                    description: Version is an anchored regular expression
                                      for the API version.
                                    type: string
                                type: object
                              type: array
                            group:
                              description: Group is an anchored regular expression
                                for the API group; "core" is the core group.
                              type: string
                            kind:
                              description: Kind is an anchored regular expression
                                for the kind.
                              type: string
                            labelSelector:
                              description: LabelSelector is a Kubernetes label selector,
                                such as "tier=system,env!=dev".
                              type: string
                            name:
                              description: Name is an anchored regular expression
                                for the name.
                              type: string
                            namespace:
                              description: Namespace is an anchored regular expression
                                for the namespace.
                              type: string
                            version:
                              description: Version is an anchored regular expression
                                for the API version.
                              type: string
                          type: object
                        type: array
                      group:
                        description: Group is an anchored regular expression for the
                          API group; "core" is the core group.
                        type: string
                      kind:
                        description: Kind is an anchored regular expression for the
                          kind.
                        type: string
                      labelSelector:
                        description: LabelSelector is a Kubernetes label selector,
                          such as "tier=system,env!=dev".
                        type: string
                      name:
                        description: Name is an anchored regular expression for the
                          name.
                        type: string
                      namespace:
                        description: Namespace is an anchored regular expression for
                          the namespace.
                        type: string
                      version:
                        description: Version is an anchored regular expression for
                          the API version.
                        type: string
                    type: object
                  values:
                    additionalProperties:
                      type: string
                    description: Values are the variables' values. None may contain
                      a line break.
                    type: object
                type: object
                x-kubernetes-map-type: atomic
              workloads:
                description: |-
                  Workloads say where custom resources keep the settings of the Pods that their operators make,
                  so that pod patches, container patches and images reach them.
                items:
                  description: |-
                    Workload says where a custom resource keeps the settings of a Pod that its operator makes.

                    A path has dots between its keys. NAME[key=value] is an item of a list, which is added if it is
                    missing. NAME? is a key that is never added: without it the field is passed over, and a
                    container whose image is passed over does not exist.
                  properties:
                    at:
                      description: |-
                        At leads to the map that stands for the Pod, and where the other paths start. Without that map
                        there is no Pod. NAME[] is each item of a list; NAME[key=value] and NAME[key!=value] are
                        conditions on a map or on a list's items. The default is spec.
                      type: string
                    containers:
                      additionalProperties:
                        additionalProperties:
                          type: string
                        description: ContainerPaths maps fields of a container, such
                          as env, to their paths in a custom resource.
                        type: object
                      description: Containers maps the name of each container that
                        the operator makes to its fields and their paths.
                      type: object
                    pod:
                      additionalProperties:
                        type: string
                      description: Pod maps fields of a pod template, such as spec.nodeSelector,
                        to their paths.
                      type: object
                    target:
                      description: Target picks the objects. For them, the entry replaces
                        the workloads that PatchSet knows.
                      properties:
                        annotationSelector:
                          description: |-
                            AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                            with a comma needs quotes.
                          type: string
                        exclude:
                          description: Exclude takes the objects that match any of
                            these out of the target.
                          items:
                            description: Exclusion is a target inside a target. It
                              is a type of its own because a CRD cannot be recursive.
                            properties:
                              annotationSelector:
                                description: |-
                                  AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                  with a comma needs quotes.
                                type: string
                              exclude:
                                description: Exclude takes the objects that match
                                  any of these out of the exclusion.
                                items:
                                  description: Selector picks objects. All fields
                                    that are given must hold.
                                  properties:
                                    annotationSelector:
                                      description: |-
                                        AnnotationSelector is a Kubernetes selector over annotations. Its values may be any text; one
                                        with a comma needs quotes.
                                      type: string
                                    group:
                                      description: Group is an anchored regular expression
                                        for the API group; "core" is the core group.
                                      type: string
                                    kind:
                                      description: Kind is an anchored regular expression
                                        for the kind.
                                      type: string
                                    labelSelector:
                                      description: LabelSelector is a Kubernetes label
                                        selector, such as "tier=system,env!=dev".
                                      type: string
                                    name:
                                      description: Name is an anchored regular expression
                                        for the name.
                                      type: string
                                    namespace:
                                      description: Namespace is an anchored regular
                                        expression for the namespace.
                                      type: string
                                    version:
                                      description: Version is an anchored regular
                                        expression for the API version.
                                      type: string
                                  type: object
                                type: array
                              group:
                                description: Group is an anchored regular expression
                                  for the API group; "core" is the core group.
                                type: string
                              kind:
                                description: Kind is an anchored regular expression
                                  for the kind.
                                type: string
                              labelSelector:
                                description: LabelSelector is a Kubernetes label selector,
                                  such as "tier=system,env!=dev".
                                type: string
                              name:
                                description: Name is an anchored regular expression
                                  for the name.
                                type: string
                              namespace:
                                description: Namespace is an anchored regular expression
                                  for the namespace.
                                type: string
                              version:
                                description: Version is an anchored regular expression
                                  for the API version.
                                type: string
                            type: object
                          type: array
                        group:
                          description: Group is an anchored regular expression for
                            the API group; "core" is the core group.
                          type: string
                        kind:
                          description: Kind is an anchored regular expression for
                            the kind.
                          type: string
                        labelSelector:
                          description: LabelSelector is a Kubernetes label selector,
                            such as "tier=system,env!=dev".
                          type: string
                        name:
                          description: Name is an anchored regular expression for
                            the name.
                          type: string
                        namespace:
                          description: Namespace is an anchored regular expression
                            for the namespace.
                          type: string
                        version:
                          description: Version is an anchored regular expression for
                            the API version.
                          type: string
                      type: object
                  required:
                  - target
                  type: object
                type: array
            type: object
            x-kubernetes-validations:
            - message: ignore is for plain directories; a chart has its .helmignore
              rule: '!has(self.helm) || !has(self.helm.__namespace__) || !has(self.ignore)'
            - message: 'exactly one of sourceRef and url is required: an object in
                a cluster has no file that a path could be relative to'
              rule: has(self.sourceRef) != has(self.url)
            - message: 'url and digest go together: a url is always pinned'
              rule: has(self.url) == has(self.digest)
          status:
            default:
              observedGeneration: -1
              state: Pending
            description: Status is what the controller last did.
            properties:
              artifact:
                description: Artifact is the last good result. It stays when a render
                  fails.
                properties:
                  digest:
                    description: Digest is the digest of the file in the form of '<algorithm>:<checksum>'.
                    pattern: ^[a-z0-9]+(?:[.+_-][a-z0-9]+)*:[a-zA-Z0-9=_-]+$
                    type: string
                  lastUpdateTime:
                    description: |-
                      LastUpdateTime is the timestamp corresponding to the last update of the
                      Artifact.
                    format: date-time
                    type: string
                  metadata:
                    additionalProperties:
                      type: string
                    description: Metadata holds upstream information such as OCI annotations.
                    type: object
                  path:
                    description: |-
                      Path is the relative file path of the Artifact. It can be used to locate
                      the file in the root of the Artifact storage on the local file system of
                      the controller managing the Source.
                    type: string
                  revision:
                    description: |-
                      Revision is a human-readable identifier traceable in the origin source
                      system. It can be a Git commit SHA, Git tag, a Helm chart version, etc.
                    type: string
                  size:
                    description: Size is the number of bytes in the file.
                    format: int64
                    type: integer
                  url:
                    description: |-
                      URL is the HTTP address of the Artifact as exposed by the controller
                      managing the Source. It can be used to retrieve the Artifact for
                      consumption, e.g. by another controller applying the Artifact contents.
                    type: string
                required:
                - digest
                - lastUpdateTime
                - path
                - revision
                - url
                type: object
              charts:
                description: Charts says what each chart of the artifact was templated
                  for. A change to an answer of the cluster is a new render.
                items:
                  description: ChartStatus says what a chart was told about its cluster.
                  properties:
                    apiVersions:
                      additionalProperties:
                        type: boolean
                      description: APIVersions has the answer for each API that the
                        chart asked about.
                      type: object
                    discovered:
                      description: Discovered is true if a cluster gave the version
                        and the APIs.
                      type: boolean
                    kubeVersion:
                      description: KubeVersion is the version of Kubernetes that the
                        chart saw.
                      type: string
                    ownCRDs:
                      description: OwnCRDs are the CRDs that the chart's templates
                        brought to the cluster. The chart does not see their APIs.
                      items:
                        type: string
                      type: array
                    readsAllAPIs:
                      description: ReadsAllAPIs is true if the chart may depend on
                        other APIs too.
                      type: boolean
                    release:
                      description: Release is the NAMESPACE/NAME of the chart's release,
                        or else names its HelmRelease.
                      type: string
                  required:
                  - kubeVersion
                  - release
                  type: object
                maxItems: 200
                type: array
              clusterSchemaGroups:
                description: |-
                  ClusterSchemaGroups are the API groups in which a CRD was looked up in the cluster. A change to
                  a CRD of one of them is a new render.
                items:
                  type: string
                maxItems: 1000
                type: array
              conditions:
                description: Conditions are Ready, Reconciling, Stalled and ArtifactLost.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              inputDigest:
                description: |-
                  InputDigest identifies everything that the artifact was rendered from. While it stays the
                  same, nothing is fetched or rendered.
                type: string
              lastHandledReconcileAt:
                description: |-
                  LastHandledReconcileAt holds the value of the most recent
                  reconcile request value, so a change of the annotation value
                  can be detected.
                type: string
              notes:
                description: 'Notes are the renderer''s first notes about the artifact:
                  what is allowed, but probably not meant.'
                items:
                  type: string
                maxItems: 20
                type: array
              observedGeneration:
                description: ObservedGeneration is the last generation that the controller
                  acted on.
                format: int64
                type: integer
              patches:
                description: |-
                  Patches says what the patches, and after them the built-in steps, did to the artifact. It has
                  the first 100.
                items:
                  description: PatchStatus says what a patch did.
                  properties:
                    changed:
                      description: Changed is the number of objects that the patch
                        changed.
                      type: integer
                    matched:
                      description: Matched is the number of objects that the patch
                        matched.
                      type: integer
                    name:
                      description: Name is the patch's name, else its file or its
                        place in the spec.
                      type: string
                  required:
                  - changed
                  - matched
                  - name
                  type: object
                maxItems: 100
                type: array
              sources:
                description: Sources are the revisions that the artifact was rendered
                  from, the main source first.
                items:
                  description: SourceStatus is the revision of a source that was used.
                  properties:
                    digest:
                      description: Digest is the checksum of what was fetched.
                      type: string
                    kind:
                      description: Kind is the kind of a Flux source.
                      type: string
                    name:
                      description: Name is the name of a Flux source.
                      type: string
                    namespace:
                      description: Namespace is the namespace of a Flux source.
                      type: string
                    revision:
                      description: Revision is the source's revision; for a url, its
                        digest.
                      type: string
                    url:
                      description: URL is the address of a url source, without credentials
                        or query.
                      type: string
                  required:
                  - digest
                  - revision
                  type: object
                maxItems: 2322
                type: array
              state:
                description: State sums up the conditions in one word.
                enum:
                - Pending
                - Rendering
                - Ready
                - Failed
                - Suspended
                type: string
              warnings:
                description: Warnings are the renderer's first warnings about the
                  artifact.
                items:
                  type: string
                maxItems: 20
                type: array
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}

apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: kilns.pottery.example}
spec:
  group: pottery.example
  scope: Namespaced
  names: {kind: Kiln, plural: kilns}
  versions:
  - name: v1
    served: true
    storage: true
    schema:
      openAPIV3Schema:
        type: object
        properties:
          spec:
            type: object
            required: [fuel, every]
            x-kubernetes-validations: [{rule: "!has(self.heat) || self.cool < self.heat", message: cool must be below heat}]
            properties:
              cool: {type: integer, default: 5}
              code: {type: string, allOf: [{pattern: "^[a-z]+$"}, {maxLength: 5}]}
              ratio: {type: number, multipleOf: 0.5}
              lid: {type: string, nullable: true}
              since: {type: string, format: date}
              fuel: {type: string, enum: [Gas, Wood], default: Gas, x-kubernetes-validations: [{rule: self == oldSelf}]}
              every: {type: string, pattern: "^[0-9]+[smh]$"}
              title: {type: string, minLength: 2, maxLength: 6}
              heat: {type: integer, format: int32, minimum: 0, exclusiveMinimum: true, maximum: 1300, multipleOf: 10}
              load: {x-kubernetes-int-or-string: true, anyOf: [{type: integer}, {type: string}], pattern: "^[0-9]+kg$"}
              glazes: {type: array, minItems: 1, maxItems: 2, x-kubernetes-list-type: set, items: {type: string}}
              notes: {type: object, maxProperties: 2, additionalProperties: {type: string}}
              extra: {type: object, x-kubernetes-preserve-unknown-fields: true}
              door:
                type: object
                oneOf: [{required: [latch]}, {required: [bolt]}]
                properties: {latch: {type: boolean}, bolt: {type: boolean}}
              probe:
                type: object
                properties: {kind: {type: string, default: Address}, at: {type: string}}
                oneOf:
                - properties: {kind: {enum: [Address]}, at: {anyOf: [{format: ipv4}, {format: ipv6}]}}
                - properties: {kind: {not: {enum: [Address]}}}
              shelves:
                type: array
                x-kubernetes-list-type: map
                x-kubernetes-list-map-keys: [level]
                items: {type: object, required: [level], properties: {level: {type: integer}, pots: {type: integer, minimum: 0, x-kubernetes-validations: [{rule: self >= oldSelf}]}}}

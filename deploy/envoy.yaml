# Envoy as a guard on 127.0.0.1:8080, before an object store on 127.0.0.1:9000. It needs Envoy 1.35 or later.
# See docs/envoy.md.
static_resources:
  listeners:
    - name: uploads
      address:
        socket_address: { address: 127.0.0.1, port_value: 8080 }
      # Keep this at 1 MiB or more: it must hold what arrives while the filter waits for a probe.
      per_connection_buffer_limit_bytes: 1048576
      filter_chains:
        - filters:
            - name: envoy.filters.network.http_connection_manager
              typed_config:
                "@type": type.googleapis.com/envoy.extensions.filters.network.http_connection_manager.v3.HttpConnectionManager
                stat_prefix: uploads
                route_config:
                  virtual_hosts:
                    - name: uploads
                      domains: ["*"]
                      routes:
                        - match: { prefix: / }
                          # By default Envoy cuts every download and event stream after 15 s.
                          route: { cluster: store, timeout: 0s }
                http_filters:
                  - name: sniffgate
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.wasm.v3.Wasm
                      config:
                        name: sniffgate
                        # Lets the filter see the body while it holds the head. Without it, every peek times out.
                        allow_on_headers_stop_iteration: true
                        # After a fault, answer 503 until the filter is loaded again. Never use FAIL_OPEN.
                        failure_policy: FAIL_RELOAD
                        vm_config:
                          runtime: envoy.wasm.runtime.v8
                          code:
                            local: { filename: /etc/envoy/sniffgate_envoy.wasm }
                        configuration:
                          "@type": type.googleapis.com/google.protobuf.StringValue
                          value: |
                            { "probe_cluster": "store" }
                  - name: envoy.filters.http.router
                    typed_config:
                      "@type": type.googleapis.com/envoy.extensions.filters.http.router.v3.Router
  clusters:
    - name: store
      type: STATIC
      connect_timeout: 10s
      # Keep this well below the listener's limit, so that one read cannot overflow a response that is held.
      per_connection_buffer_limit_bytes: 131072
      load_assignment:
        cluster_name: store
        endpoints:
          - lb_endpoints:
              - endpoint:
                  address:
                    socket_address: { address: 127.0.0.1, port_value: 9000 }

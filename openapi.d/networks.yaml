  /v1/networks:
    post:
      operationId: createNetwork
      summary: Fit a network to a dataset, or import one
      tags: [Networks]
      parameters:
        - name: format
          in: query
          description: Of the body.
          schema: { enum: [json, bif, net], default: json }
        - $ref: "#/components/parameters/NewId"
        - $ref: "#/components/parameters/IdempotencyKey"
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        required: true
        content:
          application/json:
            schema:
              oneOf:
                - $ref: "schema/networks.json#/$defs/fit"
                - $ref: "schema/networks.json#/$defs/import"
          text/plain:
            schema: { type: string, description: A BIF or Hugin NET file. }
      responses:
        "201":
          description: The network.
          headers:
            Location: { $ref: "#/components/headers/Location" }
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/network" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
    get:
      operationId: listNetworks
      summary: List networks, oldest first
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of networks, without their tables.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/page" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}:
    parameters:
      - $ref: "#/components/parameters/Id"
    get:
      operationId: getNetwork
      summary: A network, or its graph alone
      tags: [Networks]
      parameters:
        - name: format
          in: query
          description: The first three hold the network, and the rest its graph alone.
          schema: { enum: [json, bif, net, model, csv, dot, svg], default: json }
      responses:
        "200":
          description: The network.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/network" }
            text/plain: { schema: { type: string } }
            text/csv: { schema: { type: string } }
            text/vnd.graphviz: { schema: { type: string } }
            image/svg+xml: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
    delete:
      operationId: deleteNetwork
      summary: Delete a network
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/IdempotencyKey"
      responses:
        "204": { description: It is gone. }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/query:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: queryNetwork
      summary: Probabilities for one case or a batch
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/query" }
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/answers" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/sample:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: sampleNetwork
      summary: Draw rows
      tags: [Networks]
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/sample" }
      responses:
        "200":
          description: A header and the rows, sent as they are drawn.
          content:
            text/csv: { schema: { type: string } }
        default: { $ref: "#/components/responses/Problem" }
  /v1/networks/{id}/log-likelihood:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: weighDataset
      summary: The log-likelihood of a dataset
      tags: [Networks]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/held_out" }
      responses:
        "200":
          description: The natural logarithm.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/log_likelihood" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }
  /v1/sessions/{id}/query:
    parameters:
      - $ref: "#/components/parameters/Id"
    post:
      operationId: querySession
      summary: Probabilities averaged over a session's candidates
      tags: [Sessions]
      parameters:
        - $ref: "#/components/parameters/Prefer"
        - $ref: "#/components/parameters/TimeLimit"
      requestBody:
        content:
          application/json:
            schema: { $ref: "schema/networks.json#/$defs/query" }
      responses:
        "200":
          description: The answer.
          content:
            application/json:
              schema: { $ref: "schema/networks.json#/$defs/answers" }
        "202": { $ref: "#/components/responses/Job" }
        default: { $ref: "#/components/responses/Problem" }

  /:
    get:
      operationId: getDashboard
      summary: The dashboard's page
      tags: [Dashboard]
      security: []
      responses:
        "200":
          description: The page, under a strict Content-Security-Policy.
          content:
            text/html: {}
        default: { $ref: "#/components/responses/Problem" }
  /web/{folder}/{file}:
    get:
      operationId: getDashboardFile
      summary: One of the dashboard's modules, style sheets and pictures
      tags: [Dashboard]
      security: []
      parameters:
        - { name: folder, in: path, required: true, schema: { type: string } }
        - { name: file, in: path, required: true, schema: { type: string } }
      responses:
        "200":
          description: The file.
          content:
            text/javascript: {}
            text/css: {}
            image/svg+xml: {}
        default: { $ref: "#/components/responses/Problem" }
  /examples/{file}:
    get:
      operationId: getExample
      summary: The synthetic table that the dashboard offers as its example
      tags: [Dashboard]
      security: []
      parameters:
        - { name: file, in: path, required: true, schema: { enum: [clinic.csv] } }
      responses:
        "200":
          description: The table.
          content:
            text/csv: {}
        default: { $ref: "#/components/responses/Problem" }

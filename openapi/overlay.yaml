# The generated Go code leaves out the webhook operations, since package webhook
# sends and receives them. Their payload types stay.
overlay: 1.0.0
info: {title: Without webhook operations, version: 1.0.0}
actions:
  - {target: $.webhooks, remove: true}
  - {target: $.components.parameters.WebhookID, remove: true}
  - {target: $.components.parameters.WebhookTimestamp, remove: true}
  - {target: $.components.parameters.WebhookSignature, remove: true}
  - {target: $.components.responses.Decided, remove: true}

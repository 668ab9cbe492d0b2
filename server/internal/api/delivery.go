package api

import (
	"context"
	"time"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/problem"
	"github.com/askhook/askhook/server/internal/store"
	"github.com/askhook/askhook/webhook"
)

// ListDeliveries returns a page of the delivery log.
func (a *API) ListDeliveries(ctx context.Context, r ListDeliveriesRequestObject) (ListDeliveriesResponseObject, error) {
	p := r.Params
	span, err := rangeOf(p.Limit, p.Cursor, openapi.OrderNewest)
	if err != nil {
		return nil, err
	}
	page, err := a.Store.Deliveries(ctx, store.DeliveryFilter{EndpointID: p.EndpointID, EventID: p.EventID, Status: p.Status}, span)
	items, next := showPage(page, showDelivery)
	return ListDeliveries200JSONResponse{Items: items, NextCursor: next}, err
}

// GetDelivery returns a delivery.
func (a *API) GetDelivery(ctx context.Context, r GetDeliveryRequestObject) (GetDeliveryResponseObject, error) {
	delivery, err := a.Store.Delivery(ctx, r.ID)
	return GetDelivery200JSONResponse(showDelivery(delivery)), problem.OrNotFound(err, "delivery", r.ID)
}

// RetryDelivery sends a delivery again.
func (a *API) RetryDelivery(ctx context.Context, r RetryDeliveryRequestObject) (RetryDeliveryResponseObject, error) {
	if err := a.Dispatcher.Retry(ctx, r.ID); err != nil {
		return nil, err
	}
	delivery, err := a.Store.Delivery(ctx, r.ID)
	return RetryDelivery202JSONResponse(showDelivery(delivery)), problem.OrNotFound(err, "delivery", r.ID)
}

func showDelivery(d store.Delivery) openapi.Delivery {
	shown := openapi.Delivery{
		ID: d.ID, EventID: d.EventID, EventType: d.EventType, EndpointID: d.EndpointID,
		Status: d.Status, CreatedAt: d.CreatedAt, Attempts: showAll(d.Attempts, showAttempt),
	}
	if d.Status == openapi.DeliveryPending {
		shown.NextAttemptAt = &d.Due
	}
	return shown
}

func showAttempt(a webhook.Attempt) openapi.Attempt {
	return openapi.Attempt{
		StartedAt: a.Started.UTC().Truncate(time.Microsecond), DurationMs: milliseconds(a.Duration),
		Ok: a.OK(), Status: a.Status, Error: a.Error, Reply: a.Excerpt,
	}
}

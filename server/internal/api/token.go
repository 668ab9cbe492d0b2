package api

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/askhook/askhook/openapi"
	"github.com/askhook/askhook/server/internal/access"
	"github.com/askhook/askhook/server/internal/store"
)

// CreateToken makes a token and shows it once.
func (a *API) CreateToken(ctx context.Context, r CreateTokenRequestObject) (CreateTokenResponseObject, error) {
	token, secret, err := a.Access.Create(ctx, *r.Body)
	shown := a.showToken(token)
	shown.Token = secret
	return CreateToken201JSONResponse(shown), err
}

// ListTokens returns a page of tokens.
func (a *API) ListTokens(ctx context.Context, r ListTokensRequestObject) (ListTokensResponseObject, error) {
	span, err := rangeOf(r.Params.Limit, r.Params.Cursor, openapi.OrderOldest)
	if err != nil {
		return nil, err
	}
	page, err := a.Store.TokenPage(ctx, span)
	items, next := showPage(page, a.showToken)
	return ListTokens200JSONResponse{Items: items, NextCursor: next}, err
}

// RevokeToken ends a token.
func (a *API) RevokeToken(ctx context.Context, r RevokeTokenRequestObject) (RevokeTokenResponseObject, error) {
	return RevokeToken204Response{}, a.Access.Revoke(ctx, r.ID)
}

// Whoami describes the caller's token.
func (a *API) Whoami(ctx context.Context, _ WhoamiRequestObject) (WhoamiResponseObject, error) {
	return Whoami200JSONResponse(a.showToken(callerOf(ctx).Token)), nil
}

// GetProof shows a client that this service knows its token.
func (a *API) GetProof(ctx context.Context, r GetProofRequestObject) (GetProofResponseObject, error) {
	proof, err := a.Access.Prove(ctx, r.Params.Challenge, r.Params.Tag)
	return GetProof200JSONResponse{Proof: proof}, err
}

func (a *API) showToken(t store.Token) openapi.Token {
	return openapi.Token{ID: t.ID, Name: t.Name, Role: t.Role, Plugin: t.Plugin, CreatedAt: t.CreatedAt, HomeFile: a.Access.HomeFile(t)}
}

// CreateSignInLink makes a link at the address by which the caller came.
func (a *API) CreateSignInLink(ctx context.Context, r CreateSignInLinkRequestObject) (CreateSignInLinkResponseObject, error) {
	c, expiry := callerOf(ctx), store.Now().Add(access.LinkLifetime)
	code, err := a.Access.NewLink(ctx, c.ID, cmp.Or(cmp.Or(r.Body, &openapi.NewSignInLink{}).Next, "/"))
	return CreateSignInLink201JSONResponse{URL: a.baseURL(c.request) + "/sign-in/" + code, ExpiresAt: expiry}, err
}

func (a *API) redeemLink(c echo.Context) error {
	c.Response().Header().Set("Cache-Control", "no-store")
	cookie, next, err := a.Access.Redeem(c.Request().Context(), c.Param("code"))
	if errors.Is(err, store.ErrNotFound) {
		return c.Redirect(http.StatusSeeOther, "/sign-in?expired=1")
	} else if err != nil {
		return err
	}
	c.SetCookie(a.cookie(c.Request(), cookie))
	return c.Redirect(http.StatusSeeOther, next)
}

// SignIn trades the caller's token for a cookie.
func (a *API) SignIn(ctx context.Context, _ SignInRequestObject) (SignInResponseObject, error) {
	c := callerOf(ctx)
	cookie, err := a.Access.SignIn(ctx, c.ID)
	return SignIn204Response{SignIn204ResponseHeaders{SetCookie: a.cookie(c.request, cookie).String()}}, err
}

// SignOut makes the browser's cookie stop working, and clears it.
func (a *API) SignOut(ctx context.Context, _ SignOutRequestObject) (_ SignOutResponseObject, err error) {
	request := callerOf(ctx).request
	for _, cookie := range request.CookiesNamed(cookieName(request)) {
		err = errors.Join(err, a.Access.SignOut(ctx, cookie.Value))
	}
	cleared := a.cookie(request, "")
	cleared.MaxAge = -1
	return SignOut204Response{SignOut204ResponseHeaders{SetCookie: cleared.String()}}, err
}

func (a *API) cookie(request *http.Request, cookie string) *http.Cookie {
	return &http.Cookie{
		Name: cookieName(request), Value: cookie, Path: "/", MaxAge: int(access.CookieLifetime.Seconds()),
		HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: strings.HasPrefix(a.baseURL(request), "https:"),
	}
}

// cookieName has the port in it, since browsers share cookies between ports.
func cookieName(request *http.Request) string {
	return "askhook_session" + (&url.URL{Host: request.Host}).Port()
}

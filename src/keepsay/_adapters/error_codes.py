"""The HTTP status and the code of each error. The server writes them, and the remote client reads them back."""

import keepsay

ERROR_CODES: tuple[tuple[type[keepsay.KeepsayError], int, str], ...] = (
    (keepsay.InputError, 400, "invalid_input"),
    (keepsay.NotFoundError, 404, "not_found"),
    (keepsay.ConflictError, 409, "conflict"),
    (keepsay.QuotaError, 403, "over_quota"),
    (keepsay.VaultError, 423, "vault_locked"),
    (keepsay.BudgetError, 429, "budget_spent"),
    (keepsay.MissingExtraError, 501, "missing_extra"),
    (keepsay.ModelError, 502, "model_unavailable"),
    (keepsay.StoreError, 503, "store_unavailable"),
    (keepsay.KeepsayError, 400, "refused"),
)

(** One form for every risk, and what follows from having the least objective. *)

From Stability Require Export Kernels Losses.

(** A risk is a weighted sum of terms. Term k is its [cost] at the number that its [probe] reads off the predictor:
    u(x) for a row, and u(x) − u(x') for a pair of rows. *)
Record terms X := { index : Type; listed : list index; probe : index -> expansion X; cost : index -> R -> R }.
Arguments index {X}. Arguments listed {X}. Arguments probe {X}. Arguments cost {X}.

Definition total {X} (T : terms X) (w : index T -> R) (u : X -> R) :=
  sum (listed T) (fun k => w k * cost T k (pairing (probe T k) u)).

(** Σ w_k h_k Φ_k, where Φ_k is the probe. *)
Definition gradient {X} (T : terms X) (w h : index T -> R) : expansion X :=
  flat_map (fun k => scale (w k * h k) (probe T k)) (listed T).

Definition slopes {X} (T : terms X) (u : X -> R) (h : index T -> R) :=
  forall k, In k (listed T) -> subgradient (cost T k) (pairing (probe T k) u) (h k).

Lemma pairing_gradient {X} (T : terms X) w h u :
  pairing (gradient T w h) u = sum (listed T) (fun k => w k * h k * pairing (probe T k) u).
Proof.
  unfold gradient. induction (listed T) as [|k l IH]; [easy|]. simpl. now rewrite pairing_app, pairing_scale, IH.
Qed.

Lemma coupling {X} (T : terms X) w u h u' h' : (forall k, 0 <= w k) -> slopes T u h -> slopes T u' h' ->
  0 <= pairing (sub (gradient T w h) (gradient T w h')) (fun x => u x - u' x).
Proof.
  intros Hw H H'. rewrite pairing_sub, !pairing_gradient. termwise k. rewrite pairing_minus.
  pose proof (Rmult_le_pos _ _ (Hw k) (monotone _ _ _ _ _ (H k H0) (H' k H0))). lra.
Qed.

Lemma predictor_0 {X} K (f : expansion X) : predictor K f 0 = eval K f.
Proof. extensionality x. apply Rplus_0_r. Qed.

Lemma minimizer_least {X} risk lam K (f : expansion X) : minimizer risk lam K f -> least false risk lam K f 0.
Proof. intros H. split; [easy|]. intros g c ->; [|easy]. rewrite !predictor_0. apply H. Qed.

(** [gap] is at least φ(t) + φᶜ(h) − ht, where φᶜ is the convex conjugate. A subgradient has the gap 0. *)
Definition gap_le (phi : R -> R) t h gap := forall s, phi t + h * (s - t) - gap <= phi s.

Definition gaps_le {X} (T : terms X) (w : index T -> R) (u : X -> R) (h : index T -> R) Gamma :=
  exists gap, (forall k, In k (listed T) -> gap_le (cost T k) (pairing (probe T k) u) (h k) (gap k))
              /\ sum (listed T) (fun k => w k * gap k) <= Gamma.

Lemma slopes_have_no_gap {X} (T : terms X) w u h : slopes T u h -> gaps_le T w u h 0.
Proof.
  intros H. exists (fun _ => 0). split; [|rewrite sum_scale_r; lra]. intros k Hk s. specialize (H k Hk s). lra.
Qed.

Record convex_risk {X} (T : terms X) (w : index T -> R) : Prop := {
  costs_convex : forall k, convex (cost T k);
  weights_nonneg : forall k, 0 <= w k }.

Section Optimality.
Context {X : Type} (T : terms X) (w : index T -> R) (K : X -> X -> R) (Hrisk : convex_risk T w) (HK : kernel K).

Lemma tangent u h Gamma v : gaps_le T w u h Gamma ->
  total T w u + pairing (gradient T w h) (fun x => v x - u x) - Gamma <= total T w v.
Proof.
  intros (gap & H & Hsum).
  enough (total T w u + pairing (gradient T w h) (fun x => v x - u x) - sum (listed T) (fun k => w k * gap k)
          <= total T w v) by lra.
  rewrite pairing_gradient. unfold total. termwise k. rewrite pairing_minus.
  pose proof (Rmult_le_compat_l _ _ _ (weights_nonneg T w Hrisk k) (H k H0 (pairing (probe T k) v))). lra.
Qed.

(** Move a share t of the way from the minimizer to (f, b), and let t tend to 0. *)
Lemma first_order free lam best b_best f b : least free (total T w) lam K best b_best -> allowed free b ->
  total T w (predictor K best b_best) <= total T w (predictor K f b) + 2 * lam * dot K best (sub f best).
Proof.
  intros [Hbest H] Hb. apply (le_in_the_limit _ _ (lam * dot K (sub f best) (sub f best))). intros t Ht.
  set (g := scale t f ++ scale (1 - t) best). set (c := t * b + (1 - t) * b_best).
  assert (Hc : allowed free c) by (intros E; unfold c; rewrite (Hb E), (Hbest E); ring).
  assert (Hmix : total T w (predictor K g c)
                 <= t * total T w (predictor K f b) + (1 - t) * total T w (predictor K best b_best)).
  { unfold total. termwise k.
    rewrite (pairing_linear _ t (predictor K f b) (1 - t) (predictor K best b_best))
      by (intros; unfold predictor, g, c; rewrite eval_app, !eval_scale; ring).
    eapply Rle_trans; [apply Rmult_le_compat_l; apply Hrisk|]; lra. }
  specialize (H g c Hc). apply (Rmult_le_reg_l t); [lra|]. revert H Hmix.
  generalize (total T w (predictor K g c)). unfold g. expand. rewrite (dot_sym K f best HK). intros. lra.
Qed.

(** Every certificate, and the representer identity, is a case of this. *)
Lemma error_inequality free lam best b_best f b h Gamma :
  least free (total T w) lam K best b_best -> allowed free b -> gaps_le T w (predictor K f b) h Gamma ->
  2 * lam * dot K (sub best f) (sub best f)
  <= Gamma - dot K (scale (2 * lam) f ++ gradient T w h) (sub best f)
     - (b_best - b) * pairing (gradient T w h) (fun _ => 1).
Proof.
  intros Hbest Hb Hgap.
  generalize (first_order _ _ _ _ f b Hbest Hb) (tangent _ _ _ (predictor K best b_best) Hgap).
  rewrite (pairing_linear _ 1 (eval K (sub best f)) (b_best - b) (fun _ => 1))
    by (intros; unfold predictor; rewrite eval_sub; ring).
  fold (dot K (gradient T w h) (sub best f)). expand. lra.
Qed.
End Optimality.

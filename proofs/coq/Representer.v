(** When a minimizer exists, and that each is −Σ w_k h_k Φ_k / 2λ for subgradients h_k, at kinks too. *)

From Coq Require Import Classical.
From Stability Require Export Optimality.

Record regular {X} (T : terms X) lip : Prop := {
  no_term_twice : NoDup (listed T);
  costs_lipschitz : lipschitz_loss (cost T) lip }.

Section Existence.
Context {X : Type} (K : X -> X -> R) (HK : kernel K).

Let moved (T : terms X) w (start : X -> R) h := fun x => start x - eval K (gradient T w h) x.

(** A push along Φ moves the solution, as Φ reads it, by no more than it would without the terms. *)
Lemma nonexpansive T w start Phi a h a' h' : (forall k, 0 <= w k) ->
  let u := moved T w (fun x => start x - a * eval K Phi x) h in
  let u' := moved T w (fun x => start x - a' * eval K Phi x) h' in
  slopes T u h -> slopes T u' h' -> Rabs (pairing Phi u - pairing Phi u') <= dot K Phi Phi * Rabs (a - a').
Proof.
  intros Hw u u' H H'. pose proof (coupling T w _ _ _ _ Hw H H') as Hc. rewrite <- pairing_minus.
  set (D := sub (gradient T w h) (gradient T w h')) in *. set (v := scale (a - a') Phi ++ D).
  assert (E : forall g, pairing g (fun x => u x - u' x) = -1 * dot K g v).
  { intros g. apply pairing_multiple. intros x. unfold u, u', moved, v, D. rewrite eval_app, eval_scale, eval_sub. ring. }
  rewrite E in *. pose proof (cauchy_schwarz_squared K HK Phi v) as Hcs. pose proof (semidefinite K HK Phi) as Hn.
  assert (Hv : dot K v v <= (a - a') * dot K Phi v) by (unfold v at 1; rewrite dot_app_l, dot_scale_l; lra).
  apply (Rmult_le_compat_l _ _ _ Hn) in Hv. clear - Hv Hcs Hn.
  apply le_of_quadratic; [apply Rmult_le_pos; auto using Rabs_pos|].
  rewrite Rmult_assoc, <- !Rabs_mult, (Rabs_pos_eq (_ * _ * _)) by nra.
  assert ((a - a') * dot K Phi v <= Rabs ((a - a') * (-1 * dot K Phi v))) by (cases; lra). nra.
Qed.

(** By induction on the terms. For each slope s of a new term solve for the others; [crossing] finds the right s. *)
Lemma slopes_exist T lip w : regular T lip -> (forall k, 0 <= w k) ->
  forall start, exists h, slopes T (moved T w start h) h.
Proof.
  destruct T as [I l Phi phi]. intros [Hl [Hlip Hphi]] Hw. simpl in *.
  induction Hl as [|k l Hnew _ IH]; intros start; [now exists (fun _ => 0)|].
  set (T := Build_terms X I l Phi phi) in *.
  set (u := fun s h => moved T w (fun x => start x - w k * s * eval K (Phi k) x) h).
  destruct (crossing (phi k) lip (proj1 (Hphi k)) (proj2 (Hphi k))
              (fun s t => exists h, slopes T (u s h) h /\ t = pairing (Phi k) (u s h))
              (dot K (Phi k) (Phi k) * w k)) as (s & t & (h & Hh & ->) & Hs).
  - easy.
  - apply Rmult_le_pos; [apply HK | apply Hw].
  - intros s. destruct (IH (fun x => start x - w k * s * eval K (Phi k) x)) as [h Hh]. eauto.
  - intros s t s' t' (h & Hh & ->) (h' & Hh' & ->).
    eapply Rle_trans; [apply (nonexpansive T w start (Phi k) _ _ _ _ Hw Hh Hh')|].
    rewrite <- Rmult_minus_distr_l, Rabs_mult, (Rabs_pos_eq (w k)) by easy. lra.
  - set (h' := fun j => if decide (j = k) then s else h j). exists h'.
    assert (Ek : h' k = s) by (unfold h'; now destruct (decide _)).
    assert (El : forall j, In j l -> h' j = h j) by (intros j Hj; unfold h'; destruct (decide _); congruence).
    replace (moved (Build_terms X I (k :: l) Phi phi) w start h') with (u s h).
    + intros j [<- | Hj]; [rewrite Ek; exact Hs | rewrite El by easy; now apply Hh].
    + extensionality x. unfold u, moved, eval. rewrite !pairing_gradient. simpl. rewrite Ek.
      rewrite (sum_ext l (fun j => w j * h' j * _) (fun j => w j * h j * pairing (Phi j) (K x)));
        [ring | intros; now rewrite El].
Qed.
End Existence.

Definition represented {X} (T : terms X) w lam h := scale (- / (2 * lam)) (gradient T w h).

(** Slopes and an intercept that meet the representer identity. *)
Record solution {X} (T : terms X) free w lam K := {
  slope : index T -> R; shift : R;
  shift_allowed : allowed free shift;
  slope_balanced : balanced free (gradient T w slope);
  slope_subgradient : slopes T (predictor K (represented T w lam slope) shift) slope }.
Arguments slope {X T free w lam K}. Arguments shift {X T free w lam K}. Arguments shift_allowed {X T free w lam K}.
Arguments slope_balanced {X T free w lam K}. Arguments slope_subgradient {X T free w lam K}.

Definition expanded {X} {T : terms X} {free w lam K} (s : solution T free w lam K) := represented T w lam (slope s).

Section Change.
Context {X : Type} {T : terms X} {free : bool} {w : index T -> R} {lam lam' : R} {K K' : X -> X -> R}.

Definition change {w'} (s : solution T free w lam K) (s' : solution T free w' lam' K') x :=
  eval K (expanded s) x - eval K' (expanded s') x.

Lemma shifts_allowed {w'} (s : solution T free w lam K) (s' : solution T free w' lam' K') : allowed free
  (shift s - shift s').
Proof. intros E. rewrite (shift_allowed s E), (shift_allowed s' E). ring. Qed.

Lemma solutions_coupled (s : solution T free w lam K) (s' : solution T free w lam' K') : (forall k, 0 <= w k) ->
  0 <= pairing (sub (gradient T w (slope s)) (gradient T w (slope s'))) (change s s').
Proof.
  intros Hw. rewrite <- (balanced_shift _ (balanced_sub (slope_balanced s) (slope_balanced s')) (shifts_allowed s s')).
  eapply Rle_trans; [apply (coupling T w _ _ _ _ Hw (slope_subgradient s) (slope_subgradient s'))|].
  right. f_equal. extensionality x. unfold predictor, change, expanded. ring.
Qed.
End Change.

Lemma change_expanded {X} {T : terms X} {free w w' lam lam' K} (s : solution T free w lam K)
  (s' : solution T free w' lam' K) :
  change s s' = eval K (sub (expanded s) (expanded s')).
Proof. extensionality x. symmetry. apply eval_sub. Qed.

Section Representer.
Context {X : Type} {T : terms X} {w : index T -> R} {lip lam : R} {K : X -> X -> R}.
Context (HT : regular T lip) (Hw : forall k, 0 <= w k) (Hlam : 0 < lam) (HK : kernel K).

Let Hrisk : convex_risk T w.
Proof. split; [intros; now apply HT | easy]. Qed.

Lemma no_residual h g : dot K (scale (2 * lam) (represented T w lam h) ++ gradient T w h) g = 0.
Proof. unfold represented. expand. field. lra. Qed.

Lemma pairing_represented h u : pairing (gradient T w h) u = - (2 * lam) * pairing (represented T w lam h) u.
Proof. unfold represented. rewrite pairing_scale. field. lra. Qed.

Lemma solution_is_least {free} (s : solution T free w lam K) : least free (total T w) lam K (expanded s) (shift s).
Proof.
  split; [apply s|]. intros g c Hc. pose proof (no_residual (slope s)) as E. fold (expanded s) in E.
  generalize (tangent T w Hrisk _ _ _ (predictor K g c) (slopes_have_no_gap T w _ _ (slope_subgradient s)))
    (E (expanded s)) (E g) (Rmult_le_pos lam _ ltac:(lra) (semidefinite K HK (sub g (expanded s)))).
  fold (expanded s). rewrite pairing_minus. unfold predictor.
  rewrite !(balanced_shift _ (slope_balanced s)) by (easy || apply s).
  expand. rewrite (dot_sym K g (expanded s) HK). unfold dot. lra.
Qed.

(** The kernel K + ε lets the intercept leave b at a price, so this problem is one without an intercept. *)
Lemma priced_intercept eps b : 0 <= eps ->
  exists h, slopes T (predictor K (represented T w lam h) (b + eps * coefficient_sum (represented T w lam h))) h.
Proof.
  intros Heps. assert (HK' : kernel (fun x x' => K x x' + eps)).
  { split; [intros; now rewrite (symmetric K HK)|]. intros f. unfold dot, eval.
    rewrite (functional_extensionality _ _ (fun x => pairing_shift f (K x) eps)), pairing_shift.
    generalize (semidefinite K HK f). unfold dot, eval. nra. }
  destruct (slopes_exist _ HK' T lip (fun k => w k / (2 * lam)) HT) with (start := fun _ : X => b) as [h H].
  { intros k. apply div_nonneg; [easy | lra]. }
  exists h. replace (predictor _ _ _) with (fun x =>
    b - eval (fun x x' => K x x' + eps) (gradient T (fun k => w k / (2 * lam)) h) x); [easy|].
  assert (E : forall u, pairing (gradient T (fun k => w k / (2 * lam)) h) u = -1 * pairing (represented T w lam h) u).
  { intros u. unfold represented. rewrite pairing_scale, !pairing_gradient. termwise k. field. lra. }
  extensionality x. unfold predictor, eval. rewrite E, pairing_shift. ring.
Qed.

Theorem representer {free best b} : least free (total T w) lam K best b ->
  exists s : solution T free w lam K, eval K best = eval K (expanded s) /\ b = shift s.
Proof.
  intros Hbest. set (eps := if free then 1 else 0).
  destruct (priced_intercept eps b) as [h H]; [destruct free; unfold eps; lra|].
  set (f := represented T w lam h) in *. set (c := coefficient_sum f) in *.
  assert (Hb : allowed free (b + eps * c)) by (intros ->; rewrite (proj1 Hbest) by easy; unfold eps; ring).
  pose proof (error_inequality T w K Hrisk HK _ _ _ _ _ _ _ _ Hbest Hb (slopes_have_no_gap T w _ _ H)) as Herror.
  unfold f in Herror at 3. rewrite no_residual, pairing_represented in Herror. fold f (coefficient_sum f) c in Herror.
  assert (Hzero : dot K (sub best f) (sub best f) + eps * (c * c) <= 0) by (apply (Rmult_le_reg_l (2 * lam)); lra).
  pose proof (semidefinite K HK (sub best f)) as Hpos.
  assert (Hc : eps * c = 0 /\ dot K (sub best f) (sub best f) = 0)
    by (clear - Hzero Hpos; destruct free; unfold eps in *; split; nra).
  destruct Hc as [Hc Hnorm]. rewrite Hc, Rplus_0_r in H.
  assert (Hbalanced : balanced free (gradient T w h)).
  { intros ->. unfold coefficient_sum. rewrite pairing_represented. fold f (coefficient_sum f) c. unfold eps in Hc. nra. }
  exists (Build_solution X T free w lam K h b (proj1 Hbest) Hbalanced H). split; [|easy].
  extensionality x. generalize (cauchy_schwarz K HK (point x) (sub best f)). unfold norm at 2. rewrite Hnorm, sqrt_0.
  unfold dot, expanded. rewrite pairing_point, eval_sub, abs_le. simpl. fold f. lra.
Qed.

Lemma solution_exists : inhabited (solution T false w lam K).
Proof.
  destruct (priced_intercept 0 0 (Rle_refl 0)) as [h H]. constructor.
  refine (Build_solution X T false w lam K h _ _ _ H); [intros _; ring | easy].
Qed.

Theorem minimizer_exists : exists f, least false (total T w) lam K f 0.
Proof.
  destruct solution_exists as [s]. exists (expanded s). rewrite <- (shift_allowed s eq_refl). apply solution_is_least.
Qed.

(** With a free intercept there need be none, as for the logistic loss on one class. But if the slopes h0 balance at any
    predictor u0, the priced intercept moves up from far below it and down from far above, so somewhere it stays. *)
Lemma solution_with_intercept u0 h0 : (forall k, coefficient_sum (probe T k) = 1) ->
  slopes T u0 h0 -> coefficient_sum (gradient T w h0) = 0 -> inhabited (solution T true w lam K).
Proof.
  intros Hrow H0 Hsum0. set (f := represented T w lam). set (c := fun h => coefficient_sum (f h)).
  set (u := fun b h => predictor K (f h) (b + 1 * c h)).
  set (B := fun k => Rabs (pairing (probe T k) u0)
    + sum (listed T) (fun j => Rabs
        (- / (2 * lam) * w j * pairing (probe T j) (fun x' => pairing (probe T k) (fun x => K x x') + 1)) * lip)).
  assert (HB : forall k, 0 <= B k).
  { intros k. apply Rplus_le_le_0_compat, sum_nonneg; [apply Rabs_pos|]. intros.
    apply Rmult_le_pos; [apply Rabs_pos | apply HT]. }
  set (far := sum (listed T) B + 1).
  assert (Hfar : 0 < far) by (generalize (sum_nonneg (listed T) B (fun k _ => HB k)); unfold far; lra).
  assert (Hsign : forall b h, slopes T (u b h) h -> far <= Rabs b -> b * c h <= 0).
  { intros b h H Hb. enough (Hrise : 0 <= b * (coefficient_sum (gradient T w h) - coefficient_sum (gradient T w h0))).
    { rewrite Hsum0 in Hrise. unfold coefficient_sum in Hrise. rewrite pairing_represented in Hrise.
      apply (Rmult_le_reg_l (2 * lam)); unfold c, f, coefficient_sum; lra. }
    unfold coefficient_sum. rewrite !pairing_gradient. termwise k. fold (coefficient_sum (probe T k)). rewrite Hrow.
    assert (Hnear : Rabs (pairing (probe T k) (u b h) - pairing (probe T k) u0 - b) <= B k).
    { replace (_ - _ - b) with (- pairing (probe T k) u0 + pairing (f h) (fun x' =>
        pairing (probe T k) (fun x => K x x') + 1))
        by (unfold u, predictor, eval, c; rewrite !pairing_shift, Hrow, (pairing_swap (probe T k) (f h) K); ring).
      eapply Rle_trans; [apply Rabs_triang|]. rewrite Rabs_Ropp. apply Rplus_le_compat_l.
      unfold f, represented. rewrite pairing_scale, pairing_gradient. termwise j.
      eapply Rle_trans; [|apply (product_le _ (h j) _ _ (Rle_refl _)); eapply slope_le; [apply HT | now apply H]].
      right. f_equal. ring. }
    pose proof (term_le_sum _ B k HB H1) as Hk. pose proof (monotone _ _ _ _ _ (H k H1) (H0 k H1)) as Hm.
    enough (0 <= b * (h k - h0 k)) by (generalize (Hw k); nra). apply abs_le in Hnear. unfold far in Hb.
    revert Hnear Hm. generalize (pairing (probe T k) (u b h) - pairing (probe T k) u0) (h k - h0 k). clear - Hk Hb.
    intros t d ? ?.
    assert (0 < t /\ 0 < b \/ t < 0 /\ b < 0) as [[] | []] by (cases; lra); [assert (0 <= d) | assert (d <= 0)]; nra. }
  (* The subgradients of far·|t| are the b in [−far, far], and its ends where t is not 0. *)
  assert (Hlip : lipschitz (fun t => far * Rabs t) far).
  { intros s t. rewrite <- Rmult_minus_distr_l. apply product_le, Rabs_triang_inv2. rewrite Rabs_pos_eq; lra. }
  destruct (crossing (fun t => far * Rabs t) far) with (C := 1) (curve := fun b t => exists h, slopes T (u b h) h /\ t = c h)
    as (b & t & (h & H & ->) & Hb); try easy; try lra.
  - intros s t a Ha. generalize (Rmult_le_compat_l far _ _ ltac:(lra) (Rabs_triang (a * s) ((1 - a) * t))).
    rewrite !Rabs_mult, (Rabs_pos_eq a), (Rabs_pos_eq (1 - a)); lra.
  - intros b. destruct (priced_intercept 1 b Rle_0_1) as [h H]. eauto.
  - intros b t b' t' (h & H & ->) (h' & H' & ->). generalize (coupling T w _ _ _ _ Hw H H').
    replace (fun x => u b h x - u b' h' x) with (fun x => eval K (sub (f h) (f h')) x + (b - b' + (c h - c h')))
      by (extensionality x; unfold u, predictor; rewrite eval_sub; ring).
    rewrite pairing_sub, !pairing_represented, !pairing_shift. fold f (c h) (c h').
    generalize (semidefinite K HK (sub (f h) (f h'))). unfold dot. rewrite pairing_sub. intros Hn Hc.
    assert (Hd : (c h - c h') * (b - b' + (c h - c h')) <= 0)
      by (apply (Rmult_le_compat_l (2 * lam)) in Hn; [apply (Rmult_le_reg_l (2 * lam))|]; lra).
    revert Hd. generalize (c h - c h') (b - b'). clear. intros. cases; nra.
  - assert (Hc : c h = 0).
    { generalize (Hsign b h H) (Hb 0). rewrite Rabs_R0. generalize (c h). clear - Hfar. intros t Hsign Hb.
      apply NNPP. intros Ht. assert (far <= Rabs b) as ?%Hsign by (cases; nra). cases; nra. }
    constructor. refine (Build_solution X T true w lam K h _ _ _ H); [easy|]. intros _. unfold coefficient_sum.
    rewrite pairing_represented. fold f (coefficient_sum (f h)) (c h). rewrite Hc. ring.
Qed.
End Representer.

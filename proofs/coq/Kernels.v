(** The algebra of expansions, Cauchy–Schwarz, and the reproducing property. *)

From Coq Require Import Classical.
From Stability Require Export Sums.

Section Expansions.
Context {X : Type}.
Implicit Types (f g : expansion X) (u v : X -> R) (K : X -> X -> R).

(** The sum of two expansions is [f ++ g]. *)
Definition point (x : X) : expansion X := [(1, x)].
Definition scale c f : expansion X := map (fun term => (c * fst term, snd term)) f.
Definition sub f g : expansion X := f ++ scale (-1) g.
Definition coefficient_sum f := pairing f (fun _ => 1).

Lemma pairing_point x u : pairing (point x) u = u x.
Proof. unfold pairing. simpl. ring. Qed.

Lemma pairing_app f g u : pairing (f ++ g) u = pairing f u + pairing g u.
Proof. apply sum_app. Qed.

Lemma pairing_scale c f u : pairing (scale c f) u = c * pairing f u.
Proof. unfold pairing, scale. rewrite sum_map. termwise k. simpl. ring. Qed.

Lemma pairing_sub f g u : pairing (sub f g) u = pairing f u - pairing g u.
Proof. unfold sub. rewrite pairing_app, pairing_scale. ring. Qed.

Lemma pairing_linear f a u b v r :
  (forall x, r x = a * u x + b * v x) -> pairing f r = a * pairing f u + b * pairing f v.
Proof. intros H. unfold pairing. termwise k. rewrite H. ring. Qed.

Lemma pairing_multiple f a u r : (forall x, r x = a * u x) -> pairing f r = a * pairing f u.
Proof. intros H. unfold pairing. termwise k. rewrite H. ring. Qed.

Lemma pairing_minus f u v : pairing f (fun x => u x - v x) = pairing f u - pairing f v.
Proof. rewrite (pairing_linear f 1 u (-1) v); intros; ring. Qed.

Lemma pairing_shift f u c : pairing f (fun x => u x + c) = pairing f u + c * coefficient_sum f.
Proof. rewrite (pairing_linear f 1 u c (fun _ => 1)); [unfold coefficient_sum | intros]; ring. Qed.

Lemma pairing_swap f g K :
  pairing f (fun x => pairing g (K x)) = pairing g (fun x' => pairing f (fun x => K x x')).
Proof.
  unfold pairing. erewrite sum_ext by (intros; symmetry; apply sum_scale).
  rewrite sum_swap. apply sum_ext. intros. termwise k. ring.
Qed.

Lemma eval_app K f g x : eval K (f ++ g) x = eval K f x + eval K g x.
Proof. apply pairing_app. Qed.
Lemma eval_scale K c f x : eval K (scale c f) x = c * eval K f x.
Proof. apply pairing_scale. Qed.
Lemma eval_sub K f g x : eval K (sub f g) x = eval K f x - eval K g x.
Proof. apply pairing_sub. Qed.

Lemma dot_app_l K f g h : dot K (f ++ g) h = dot K f h + dot K g h.
Proof. apply pairing_app. Qed.
Lemma dot_scale_l K c f h : dot K (scale c f) h = c * dot K f h.
Proof. apply pairing_scale. Qed.
Lemma dot_app_r K f g h : dot K h (f ++ g) = dot K h f + dot K h g.
Proof. unfold dot. rewrite (pairing_linear h 1 (eval K f) 1 (eval K g)); intros; rewrite ?eval_app; ring. Qed.
Lemma dot_scale_r K c f h : dot K h (scale c f) = c * dot K h f.
Proof. apply pairing_multiple, eval_scale. Qed.

Lemma dot_sym K f g : kernel K -> dot K f g = dot K g f.
Proof.
  intros [Hs _]. unfold dot, eval. rewrite pairing_swap. f_equal.
  extensionality x. f_equal. extensionality x'. apply Hs.
Qed.
End Expansions.

Ltac expand := unfold sub;
  repeat first [rewrite dot_app_l | rewrite dot_app_r | rewrite dot_scale_l | rewrite dot_scale_r].

Section Kernel.
Context {X : Type} (K : X -> X -> R) (HK : kernel K).

Lemma norm_nonneg f : 0 <= norm K f.
Proof. apply sqrt_pos. Qed.

Lemma norm_squared f : norm K f * norm K f = dot K f f.
Proof. apply sqrt_sqrt, HK. Qed.

Lemma norm_le f c : 0 <= c -> dot K f f <= c * c -> norm K f <= c.
Proof. intros. apply le_of_squares; now rewrite ?norm_squared. Qed.

Lemma norm_scale c f : norm K (scale c f) = Rabs c * norm K f.
Proof. unfold norm. expand. rewrite <- Rmult_assoc, sqrt_mult_alt, <- sqrt_Rsqr_abs by nra. easy. Qed.

Lemma cauchy_schwarz_squared f g : dot K f g * dot K f g <= dot K f f * dot K g g.
Proof.
  apply discriminant; [apply HK|]. intros t.
  generalize (semidefinite K HK (sub (scale t f) g)). expand. rewrite (dot_sym K g f HK). lra.
Qed.

Lemma cauchy_schwarz f g : Rabs (dot K f g) <= norm K f * norm K g.
Proof.
  apply le_of_squares; [apply Rmult_le_pos; apply norm_nonneg|].
  generalize (cauchy_schwarz_squared f g). rewrite <- (norm_squared f), <- (norm_squared g). cases; lra.
Qed.

Lemma norm_triangle f g : norm K (f ++ g) <= norm K f + norm K g.
Proof.
  apply norm_le; [generalize (norm_nonneg f) (norm_nonneg g); lra|].
  generalize (cauchy_schwarz f g) (norm_squared f) (norm_squared g). expand. rewrite abs_le, (dot_sym K g f HK). lra.
Qed.

Lemma values_apart f x x' d : 0 <= d -> squared_distance K x x' <= d ^ 2 -> Rabs (eval K f x - eval K f x') <= d * norm K f.
Proof.
  intros Hd H. generalize (cauchy_schwarz (sub (point x) (point x')) f). unfold dot. rewrite pairing_sub, !pairing_point.
  assert (norm K (sub (point x) (point x')) <= d); [|generalize (norm_nonneg f); nra].
  apply norm_le; [easy|]. revert H. unfold squared_distance. cbn. rewrite (symmetric K HK x' x). lra.
Qed.

(** On an expansion, [rkhs_le] says what it should. *)
Lemma rkhs_le_norm f c : rkhs_le K (eval K f) c <-> norm K f <= c.
Proof.
  split.
  - intros [Hc H]. apply le_of_quadratic; [easy|]. rewrite norm_squared. apply H.
  - intros H. pose proof (norm_nonneg f). split; [lra|]. intros g. fold (dot K g f).
    pose proof (cauchy_schwarz g f) as ?%abs_le. pose proof (norm_nonneg g). nra.
Qed.

Lemma rkhs_le_abs u c g : rkhs_le K u c -> Rabs (pairing g u) <= c * norm K g.
Proof.
  intros [_ H]. apply abs_le. split; [|apply H]. specialize (H (scale (-1) g)).
  rewrite pairing_scale in H. replace (norm K (scale (-1) g)) with (norm K g) in H; [lra|].
  unfold norm. f_equal. expand. ring.
Qed.

Lemma rkhs_le_triangle (u v r : X -> R) a b :
  rkhs_le K (fun x => u x - v x) a -> rkhs_le K (fun x => v x - r x) b -> rkhs_le K (fun x => u x - r x) (a + b).
Proof.
  intros [Ha Hu] [Hb Hv]. split; [lra|]. intros g. generalize (Hu g) (Hv g). rewrite !pairing_minus. lra.
Qed.

(** The reproducing property at one point, which needs no bound on the kernel elsewhere. *)
Lemma value_le kappa f x : 0 <= kappa -> K x x <= kappa ^ 2 -> Rabs (eval K f x) <= kappa * norm K f.
Proof.
  intros Hkappa Hx. generalize (cauchy_schwarz (point x) f). unfold dot. rewrite pairing_point.
  assert (norm K (point x) <= kappa); [|generalize (norm_nonneg f); nra].
  apply norm_le; [easy|]. unfold dot, eval. rewrite !pairing_point. lra.
Qed.

Context (kappa : R) (Hkappa : 0 < kappa) (Hdiagonal : forall x, K x x <= kappa ^ 2).

Lemma reproducing f : sup_le (eval K f) (kappa * norm K f).
Proof. intros x. apply value_le; [lra | easy]. Qed.
End Kernel.

(** * The mass of an expansion: Σ|a_i| once equal points are merged, which is the norm dual to the supremum. *)

Definition mass_le {X} (f : expansion X) c := forall u, sup_le u 1 -> pairing f u <= c.

Lemma sup_le_zero {X} : sup_le (fun _ : X => 0) 1.
Proof. intros x. rewrite Rabs_R0. lra. Qed.

Lemma rescale {X} (F : (X -> R) -> R) c :
  (forall a u, 0 <= a -> F (fun x => a * u x) = a * F u) -> (forall u, sup_le u 1 -> F u <= c) ->
  forall u B, 0 <= B -> sup_le u B -> F u <= c * B.
Proof.
  intros Hscale H u B [HB | <-] Hu.
  - replace u with (fun x => B * (u x / B)) by (extensionality x; field; lra). rewrite Hscale by lra.
    assert (F (fun x => u x / B) <= c); [|nra]. apply H. intros x. apply abs_le.
    specialize (Hu x). apply abs_le in Hu. assert (B * (u x / B) = u x) by (field; lra). nra.
  - replace u with (fun x => 0 * u x); [rewrite Hscale; lra|].
    extensionality x. specialize (Hu x). apply abs_le in Hu. lra.
Qed.

Lemma mass_nonneg_bound {X} (f : expansion X) c : mass_le f c -> 0 <= c.
Proof. intros H. specialize (H _ sup_le_zero). rewrite (pairing_multiple f 0 (fun _ => 0)) in H; intros; lra. Qed.

Lemma holder {X} (f : expansion X) c u B : mass_le f c -> 0 <= B -> sup_le u B -> Rabs (pairing f u) <= c * B.
Proof.
  intros H HB Hu. assert (Hle := rescale (pairing f) c (fun a u _ => pairing_multiple f a u _ (fun _ => eq_refl)) H).
  apply abs_le. split; [|auto]. specialize (Hle (fun x => -1 * u x) B HB).
  rewrite (pairing_multiple f (-1) u) in Hle by easy.
  assert (-1 * pairing f u <= c * B); [|lra]. apply Hle. intros x. specialize (Hu x). cases; lra.
Qed.

(** * One language for problems with and without an intercept

    With a free intercept the slopes are balanced, so constants count for nothing. Half the spread then takes the
    place of the supremum, and half the diameter of the feature vectors that of κ. *)

Definition balanced {X} (free : bool) (g : expansion X) := free = true -> coefficient_sum g = 0.
Definition radius {X} free (K : X -> X -> R) r := 0 < r /\ forall g m, balanced free g -> mass_le g m -> norm K g <= r * m.
Definition amplitude_le {X} free (u : X -> R) c := forall q, balanced free q -> mass_le q 1 -> Rabs (pairing q u) <= c.

Lemma balanced_shift {X} {free} {g : expansion X} {c} u :
  balanced free g -> allowed free c -> pairing g (fun x => u x + c) = pairing g u.
Proof. intros Hg Hc. rewrite pairing_shift. destruct free; [rewrite Hg | rewrite Hc]; easy || ring. Qed.

Lemma balanced_sub {X} {free} {f g : expansion X} : balanced free f -> balanced free g -> balanced free (sub f g).
Proof. unfold balanced, coefficient_sum. intros Hf Hg E. rewrite pairing_sub, Hf, Hg by easy. ring. Qed.

Lemma mass_point {X} (x : X) : mass_le (point x) 1.
Proof. intros u Hu. rewrite pairing_point. generalize (Hu x). rewrite abs_le. lra. Qed.

Lemma amplitude_sup {X} (u : X -> R) c : amplitude_le false u c -> sup_le u c.
Proof. intros H x. rewrite <- (pairing_point x u). now apply H, mass_point. Qed.

Lemma amplitude_spread {X} (u : X -> R) c : amplitude_le true u c -> spread_le u (2 * c).
Proof.
  intros H x x'. specialize (H [(/ 2, x); (- / 2, x')]). unfold balanced, mass_le in H. cbn in H.
  apply abs_le in H; [lra | lra|]. intros v Hv. generalize (Hv x) (Hv x'). rewrite !abs_le. lra.
Qed.

Lemma centre {X} (u : X -> R) c : spread_le u (2 * c) -> exists m, sup_le (fun x => u x + m) c.
Proof.
  intros H. destruct (classic (inhabited X)) as [[x0] | Hempty]; [|exists 0; intros x; now destruct Hempty].
  destruct (split_bound (fun _ => True) u (fun x => - u x) (2 * c) x0 I (fun x x' _ _ => H x x')) as (U & Hu & Hl).
  exists (c - U). intros x. generalize (Hu x I) (Hl x I). rewrite abs_le. lra.
Qed.

Section Radius.
Context {X : Type} {K : X -> X -> R} (HK : kernel K).

Lemma radius_by_values free r : 0 < r ->
  (forall g, exists c, allowed free c /\ sup_le (fun x => eval K g x + c) (r * norm K g)) -> radius free K r.
Proof.
  intros Hr H. split; [easy|]. intros g m Hg Hm. pose proof (mass_nonneg_bound g m Hm). pose proof (norm_nonneg K g).
  destruct (H g) as (c & Hc & Hsup). apply le_of_quadratic; [nra|]. rewrite norm_squared by easy.
  generalize (holder g m _ (r * norm K g) Hm ltac:(nra) Hsup). rewrite (balanced_shift _ Hg Hc), abs_le. unfold dot. lra.
Qed.

Lemma radius_by_kappa free kappa : 0 < kappa -> (forall x, K x x <= kappa ^ 2) -> radius free K kappa.
Proof.
  intros. apply radius_by_values; [easy|]. intros g. exists 0. split; [easy|]. intros x. rewrite Rplus_0_r.
  now apply reproducing.
Qed.

Lemma centre_by_diameter D g : 0 < D -> (forall x x', squared_distance K x x' <= D ^ 2) ->
  exists m, sup_le (fun x => eval K g x + m) (D / 2 * norm K g).
Proof.
  intros HD H. apply centre. intros x x'. generalize (values_apart K HK g x x' D ltac:(lra) (H x x')). rewrite abs_le. lra.
Qed.

Lemma radius_by_diameter D : 0 < D -> (forall x x', squared_distance K x x' <= D ^ 2) -> radius true K (D / 2).
Proof.
  intros HD H. apply radius_by_values; [lra|]. intros g. destruct (centre_by_diameter D g HD H) as [m ?]. now exists m.
Qed.

Lemma rkhs_le_amplitude {free r u c} : radius free K r -> rkhs_le K u c -> amplitude_le free u (r * c).
Proof. intros [_ Hr] H q Hq Hm. generalize (rkhs_le_abs K u c q H) (Hr q 1 Hq Hm) (proj1 H). nra. Qed.
End Radius.

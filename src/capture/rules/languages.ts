/** The commonest markers of a rule in languages other than English. All are matched against lower-case text. */
interface Markers {
  rule: RegExp;
  /** Questions, bug reports, reported speech and limits in time. */
  unless: RegExp;
}

const CHINESE: Markers = {
  rule: /以后(?:都|请|不|别|所有|用|要|的|写|提交|一律|统一)|^以[后後]|今[后後]|从现在(?:开始|起)|從現在|一律|统一(?:使?用)|永远不要|永遠不要|(?:始终|总是|一直|永远|一定要)使?用|禁止|严禁|绝不|千万不要|我们(?:都|只|不|的项目|项目)?(?:使?用)|我们的?(?:约定|规范)|所有.{1,20}必须|都必须|每次.{1,15}都要|我(?:更喜欢|习惯|偏好)/,
  unless: /[吗呢]|为什么|怎么|报错|崩溃|暂时|这次|先不|先别|今天|说/,
};
const JAPANESE: Markers = {
  rule: /今後(?!の)|これからは|以降は|(?:必ず|常に|絶対に?|いつも|毎回).{0,50}(?:ください|こと|して|ないで|使う|使って|書いて|します|使います)|この(?:プロジェクト|リポジトリ)では|禁止|ルール(?:です|として)|統一(?:する|します|して)/,
  unless: /ですか|ますか|なぜ|エラーにな|エラーが|落ち|失敗|クラッシュ|しまう|今回|とりあえず|一旦|まだ|今日/,
};
const KOREAN: Markers = {
  rule: /앞으로|이제부터|지금부터|(?:항상|절대|반드시|무조건).{0,50}(?:세요|줘|해야|하지 ?마|마라|합니다|한다|할 것|사용|써)|(?:이|우리) (?:프로젝트|저장소|팀)(?:에서는|은)|금지/,
  unless: /왜|나요|까요|[가이] (?:나|발생)|실패|이번|일단|아직|오늘/,
};
const SPANISH_PORTUGUESE: Markers = {
  rule: /a partir de (?:ahora|agora|hoy|hoje)|de ahora en adelante|de agora em diante|daqui (?:pra|para|em) (?:a )?(?:frente|diante)|(?:^|, |por favor |\b[ye] )(?:siempre|sempre|nunca|jam[aá]s) (?:us[ae]|utili[zc]|escri|escrev|ha[gz]|fa[çc]a|ejecut|execut|rode|corr[ae]|pon|coloqu|respond|añad|agreg|adicion|inclu|sub[ai]|guard|modifiqu|edit|commit|dej|deix|mant|crie)|\b(?:usa|use|utiliza|escribe|escreva|respond[ea]|ejecuta|rode) (?:siempre|sempre)|(?:siempre|sempre|nunca) (?!te)\w+[aei]mos|(?:en este|neste|nesse) (?:proyecto|projeto|repo\S*),? (?:\S+ ){0,2}\w+mos|\b(?:prefiero|prefiro|preferimos)\b|\b(?:no|não) usamos|\btod[oa]s [oal]+s .{1,40} (?:deben|devem)/,
  unless: /¿|por ?qu[eé] |falla|falha|por (?:ahora|enquanto)|esta vez|dessa vez|todavía|ainda|\bdi(?:ce|z)\b/,
};
const FRENCH: Markers = {
  rule: /désormais|dorénavant|à partir de maintenant|à l'avenir|(?:\b(?:on|nous) (?:n'|ne )?\S+|\w+ez|utilise|écris|fais|mets|lance|réponds|ajoute|faut|doi(?:t|vent)) (?:toujours|jamais)|^(?:ne |n')\S* ?jamais|^toujours \S+(?:er|re|ir)\b|dans ce (?:projet|dépôt|repo),? (?:on|nous)|je préfère/,
  unless:
    /pourquoi|plante|échoue|toujours (?:pas|la même|le même|une erreur)|pour l'instant|pour le moment|cette fois|aujourd'hui/,
};
const GERMAN: Markers = {
  rule: /\bab (?:jetzt|sofort)|von (?:jetzt|nun) an|in zukunft|künftig|grundsätzlich|(?:\bwir \w+en|\w+en wir|^(?:bitte|verwende|benutze|nutze|schreibe?|führe|mach|antworte|committe|pushe)|müssen|sollen)\b.{0,50}\b(?:immer|nie|niemals|stets|ausschließlich)\b|(?:^|\bbitte )(?:immer|niemals|nie) .{3,80}en\W*$|in diesem (?:projekt|repo) \w+en wir|ich bevorzuge|wir (?:verwenden|nutzen|benutzen)/,
  unless: /warum|stürzt|schlägt|immer (?:noch|wieder)|bekommen|vorerst|erstmal|diesmal|heute|noch nicht/,
};
const VIETNAMESE: Markers = {
  rule: /từ (?:giờ|nay|bây giờ)|luôn (?:luôn )?(?:dùng|sử dụng|viết|chạy|trả lời|đặt|thêm|lưu|phải|kiểm tra)|(?:đừng|không) bao giờ (?:dùng|sử dụng|được|commit|push|sửa|xóa|lưu)|đừng bao giờ|tuyệt đối không|quy ước|trong dự án này/,
  unless: /tại sao|bị lỗi|báo lỗi|tạm thời|lần này|hôm nay/,
};
const ITALIAN: Markers = {
  rule: /d'ora in (?:poi|avanti)|da (?:ora|adesso) in poi|\b(?:usa|scrivi|esegui|rispondi|metti|aggiungi|\w+iamo|devono) sempre|\bnon (?:\w+(?:are|ere|ire|iamo)) mai\b|\bpreferisco\b|in questo progetto,? \w+iamo/,
  unless: /perché|fallisce|per ora|questa volta|oggi/,
};
const RUSSIAN: Markers = {
  rule: /впредь|отныне|с этого момента|(?:всегда|никогда не|больше не) (?:\S+ )?[а-яё]+(?:[ауеоя]й|ши|ди|ни|ти|ми|[вт]ь|[йиь]те|[еи]м)(?![а-яё])|(?:пиши|используй|отвечай|запускай)(?:те)? (?:всегда|только)|мы (?:не )?используем|у нас принято|предпочитаю|запрещено/,
  unless: /почему|падает|ошибк[ау]|не работает|пока|сегодня|в этот раз/,
};

const ASCII_HINT =
  /\b(?:siempre|sempre|nunca|ahora|agora|daqui|usamos|prefi\w*ro|preferimos|deben|devem|toujours|jamais|projet|immer|nie|niemals|stets|wir|jetzt|sofort|zukunft|bevorzuge|in poi|in avanti|mai|preferisco|progetto)\b/;

function markersFor(sentence: string): Markers[] {
  if (/[\u3040-\u30ff]/.test(sentence)) return [JAPANESE];
  if (/[\uac00-\ud7af]/.test(sentence)) return [KOREAN];
  if (/[\u4e00-\u9fff]/.test(sentence)) return [CHINESE];
  if (/[\u0400-\u04ff]/.test(sentence)) return [RUSSIAN];
  const mayBeForeign = /[\u00df-\u01b0\u1ea0-\u1ef9]/.test(sentence) || ASCII_HINT.test(sentence);
  return mayBeForeign ? [SPANISH_PORTUGUESE, FRENCH, GERMAN, ITALIAN, VIETNAMESE] : [];
}

/** Where a rule in another language starts in the sentence, if it holds one. */
export function foreignRuleStart(sentence: string): number | undefined {
  const markers = markersFor(sentence).find(({ rule, unless }) => rule.test(sentence) && !unless.test(sentence));
  if (!markers) return undefined;
  // A task that comes first is joined to the rule by "and" or "also".
  const joint =
    /(?:,? (?:y|e|et|und|và|и) |，(?:另外|还有|而且)，?|，(?=以后|今后)|、(?:あと|それと)、?| 그리고 )/.exec(sentence);
  if (!joint || markers.rule.test(sentence.slice(0, joint.index))) return 0;
  const start = joint.index + joint[0].length;
  return markers.rule.test(sentence.slice(start)) ? start : 0;
}
